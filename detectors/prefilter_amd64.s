//go:build !purego

#include "textflag.h"

// NIBBLES splits the 32 bytes at offset into their low (Y0) and high (Y1) four bits.
#define NIBBLES(offset) \
	VMOVDQU offset(SI), Y0; \
	VPSRLW  $4, Y0, Y1;     \
	VPAND   Y5, Y0, Y0;     \
	VPAND   Y5, Y1, Y1

// NARROW keeps in Y2 the buckets that also admit the bytes at offset.
#define NARROW(offset, low, high) \
	NIBBLES(offset);      \
	VPSHUFB Y0, low, Y0;  \
	VPSHUFB Y1, high, Y1; \
	VPAND   Y0, Y2, Y2;   \
	VPAND   Y1, Y2, Y2

// STORE writes a bit for each byte of Y2 that is not zero.
#define STORE(offset) \
	VPCMPEQB  Y4, Y2, Y2; \
	VPMOVMSKB Y2, AX;     \
	NOTL      AX;         \
	MOVL      AX, offset(DI)

// HALF marks 32 bytes.
#define HALF(in, out) \
	NIBBLES(in);            \
	VPSHUFB Y0, Y14, Y2;    \
	VPSHUFB Y1, Y15, Y3;    \
	VPAND   Y3, Y2, Y2;     \
	STORE(8+out);           \
	VPSHUFB Y0, Y6, Y2;     \
	VPSHUFB Y1, Y7, Y3;     \
	VPAND   Y3, Y2, Y2;     \
	NARROW(1+in, Y8, Y9);   \
	NARROW(2+in, Y10, Y11); \
	NARROW(3+in, Y12, Y13); \
	STORE(out)

// func markAVX2(tables *[windowSize + 1]nibbleTables, dst *marks, words int, text *byte)
TEXT ·markAVX2(SB), NOSPLIT, $0-32
	MOVQ tables+0(FP), AX
	MOVQ dst+8(FP), DI
	MOVQ words+16(FP), CX
	MOVQ text+24(FP), SI

	VBROADCASTI128 0(AX), Y6
	VBROADCASTI128 16(AX), Y7
	VBROADCASTI128 32(AX), Y8
	VBROADCASTI128 48(AX), Y9
	VBROADCASTI128 64(AX), Y10
	VBROADCASTI128 80(AX), Y11
	VBROADCASTI128 96(AX), Y12
	VBROADCASTI128 112(AX), Y13
	VBROADCASTI128 128(AX), Y14
	VBROADCASTI128 144(AX), Y15
	MOVL           $0x0f, AX
	VMOVD          AX, X5
	VPBROADCASTB   X5, Y5
	VPXOR          Y4, Y4, Y4

word:
	HALF(0, 0)
	HALF(32, 4)
	ADDQ $64, SI
	ADDQ $16, DI
	DECQ CX
	JNZ  word

	VZEROUPPER
	RET
