//go:build !purego

#include "go_asm.h"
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

// ZEROS sets a bit of the register for each byte of Y2 that is zero.
#define ZEROS(register) \
	VPCMPEQB  Y4, Y2, Y2; \
	VPMOVMSKB Y2, register

// HALF looks at 32 bytes, and sets the bits of those that are no token byte and start no anchor.
#define HALF(offset, tokens, starts) \
	NIBBLES(offset);            \
	VPSHUFB Y0, Y14, Y2;        \
	VPSHUFB Y1, Y15, Y3;        \
	VPAND   Y3, Y2, Y2;         \
	ZEROS(tokens);              \
	VPSHUFB Y0, Y6, Y2;         \
	VPSHUFB Y1, Y7, Y3;         \
	VPAND   Y3, Y2, Y2;         \
	NARROW(1+offset, Y8, Y9);   \
	NARROW(2+offset, Y10, Y11); \
	NARROW(3+offset, Y12, Y13); \
	ZEROS(starts)

// JOIN makes one word in low of the two halves, inverted.
#define JOIN(low, high) \
	SHLQ $32, high; \
	ORQ  high, low; \
	NOTQ low

#define AND_SHIFTED(n, register) \
	MOVQ register, DX; \
	SHLQ $n, DX;       \
	ANDQ DX, register

// LONG_RUNS is the function longRuns.
#define LONG_RUNS(register) \
	AND_SHIFTED(1, register); \
	AND_SHIFTED(2, register); \
	AND_SHIFTED(4, register); \
	AND_SHIFTED(8, register); \
	AND_SHIFTED((const_MinRun-16), register)

// TAKE moves the offset of the lowest bit of word to an entry at DI. If there is none, the entry
// is garbage that the count leaves out, which is cheaper than a branch.
#define TAKE(word, entry) \
	TZCNTQ word, DX;          \
	ADDL   R8, DX;            \
	MOVW   DX, (2*entry)(DI); \
	BLSRQ  word, word

// RESERVE points DI at the end of a list, and moves that end past the bits of word.
#define RESERVE(word, end) \
	MOVQ    end, DI;  \
	POPCNTQ word, DX; \
	LEAQ    (end)(DX*2), end

// COUNT stores the number of entries in a list of the marks at AX.
#define COUNT(end, list, count) \
	SUBQ AX, end;    \
	SUBQ $list, end; \
	SHRQ $1, end;    \
	MOVQ end, count(AX)

// func markAVX2(tables *[windowSize + 1]nibbleTables, m *marks, text *byte, words int)
TEXT ·markAVX2(SB), NOSPLIT, $0-32
	MOVQ m+8(FP), AX
	MOVQ marks_tokens(AX), R9    // the token bytes of the word before
	LEAQ marks_anchors(AX), R10  // the end of the anchors
	LEAQ marks_edges(AX), R11    // the end of the edges
	XORL R8, R8                  // the offset of the word
	MOVQ tables+0(FP), AX
	MOVQ text+16(FP), SI
	MOVQ words+24(FP), CX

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
	HALF(0, AX, R12)
	HALF(32, BX, R13)
	JOIN(AX, BX)
	JOIN(R12, R13)

	// As in markPortable, with straddling in BX and long, then the edges, in AX.
	MOVQ AX, BX
	SHLQ $32, BX
	SHRQ $32, R9
	ORQ  R9, BX
	MOVQ AX, R9
	LONG_RUNS(AX)
	LONG_RUNS(BX)
	SHRQ $31, BX
	MOVQ BX, R13
	ANDL $1, R13
	SHRQ $1, BX
	ORQ  BX, AX
	LEAQ (R13)(AX*2), R13
	XORQ R13, AX

	RESERVE(AX, R11)

edges:
	TAKE(AX, 0)
	TAKE(AX, 1)
	LEAQ 4(DI), DI
	JNZ  edges

	RESERVE(R12, R10)

anchors:
	TAKE(R12, 0)
	TAKE(R12, 1)
	TAKE(R12, 2)
	LEAQ 6(DI), DI
	JNZ  anchors

	ADDQ $const_wordSize, SI
	ADDL $const_wordSize, R8
	DECQ CX
	JNZ  word

	MOVQ m+8(FP), AX
	MOVQ R9, marks_tokens(AX)
	COUNT(R10, marks_anchors, marks_anchorCount)
	COUNT(R11, marks_edges, marks_edgeCount)
	VZEROUPPER
	RET
