//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// HALF keeps in buckets those that the tables in Y6 and Y7 admit for the 32 bytes at offset.
#define HALF(offset, buckets) \
	VMOVDQU offset(SI), Y0;       \
	VPSRLW  $4, Y0, Y1;           \
	VPAND   Y5, Y0, Y0;           \
	VPAND   Y5, Y1, Y1;           \
	VPSHUFB Y0, Y6, Y0;           \
	VPSHUFB Y1, Y7, Y1;           \
	VPAND   Y0, buckets, buckets; \
	VPAND   Y1, buckets, buckets

// NARROW applies a pair of tables to the 64 bytes at offset, whose buckets are in Y2 and Y3.
#define NARROW(tables, offset) \
	VBROADCASTI128 tables(AX), Y6;      \
	VBROADCASTI128 (16+tables)(AX), Y7; \
	HALF(offset, Y2);                   \
	HALF((32+offset), Y3)

#define ADMIT_ALL \
	VPCMPEQB Y2, Y2, Y2; \
	VPCMPEQB Y3, Y3, Y3

// ZEROS sets a bit of word for each byte of the two halves that is zero.
#define ZEROS(first, second, word) \
	VPCMPEQB  Y4, first, first;   \
	VPCMPEQB  Y4, second, second; \
	VPMOVMSKB first, word;        \
	VPMOVMSKB second, CX;         \
	SHLQ      $32, CX;            \
	ORQ       CX, word

// ADMITTED sets one for each byte that has a bucket left.
#define ADMITTED(first, second, word) \
	ZEROS(first, second, word); \
	NOTQ word

#define SPREAD(n) \
	MOVQ BX, CX; \
	SHRQ $n, CX; \
	ORQ  CX, BX

// TAKE moves the lowest bit of R8 to the list. If there is none, the count leaves the entry out.
#define TAKE(entry) \
	TZCNTQ R8, CX;                    \
	ADDL   R11, CX;                   \
	MOVW   CX, (2*entry)(DI)(R10*2);  \
	BLSRQ  R8, R8

// func listStartsAVX2(f *startFilter, room *offsets, text *byte, blocks int) (count int)
TEXT ·listStartsAVX2(SB), NOSPLIT, $0-40
	XORL         R11, R11             // the offset of the block
	XORL         R12, R12             // the count
	MOVQ         f+0(FP), AX
	MOVQ         room+8(FP), DI
	MOVQ         text+16(FP), SI
	MOVQ         blocks+24(FP), DX
	MOVL         $0x0f, BX
	VMOVD        BX, X5
	VPBROADCASTB X5, Y5
	VPXOR        Y4, Y4, Y4
	MOVL         $' ', BX
	VMOVD        BX, X8
	VPBROADCASTB X8, Y8
	MOVL         $((1<<const_unbrokenBuckets)-1), BX
	VMOVD        BX, X9
	VPBROADCASTB X9, Y9

block:
	ADMIT_ALL
	NARROW(startFilter_heads, 0)
	NARROW((startFilter_heads+nibbleTables__size), 1)
	NARROW((startFilter_heads+2*nibbleTables__size), 2)
	NARROW((startFilter_heads+3*nibbleTables__size), 3)
	VPOR   Y2, Y3, Y10
	VPTEST Y10, Y10
	JZ     next

	VPAND    Y9, Y2, Y10
	VPAND    Y9, Y3, Y11
	VPXOR    Y10, Y2, Y2
	VPXOR    Y11, Y3, Y3
	ADMITTED(Y2, Y3, R8)
	ADMITTED(Y10, Y11, R9)

	// The unbroken values do not start where white space follows within eight bytes.
	VMOVDQU  (SI), Y2
	VMOVDQU  32(SI), Y3
	VPSUBUSB Y8, Y2, Y2
	VPSUBUSB Y8, Y3, Y3
	ZEROS(Y2, Y3, BX)
	SPREAD(1)
	SPREAD(2)
	SPREAD(4)
	ANDNQ    R9, BX, R9
	ORQ      R9, R8

	// No value starts inside a run of letters and digits.
	ADMIT_ALL
	NARROW(startFilter_words, 0)
	ADMITTED(Y2, Y3, BX)
	LEAQ  (BX)(BX*1), CX
	ANDQ  CX, BX
	ANDNQ R8, BX, R8

	MOVQ    R12, R10
	POPCNTQ R8, CX
	ADDQ    CX, R12

take:
	TAKE(0)
	TAKE(1)
	TAKE(2)
	TAKE(3)
	LEAQ 4(R10), R10
	JNZ  take

next:
	ADDQ $const_blockSize, SI
	ADDL $const_blockSize, R11
	DECQ DX
	JNZ  block
	MOVQ R12, count+32(FP)
	VZEROUPPER
	RET

// rowBits has the bit of a column for each high nibble. No column has all, so bytes past ASCII match none.
DATA rowBits<>+0(SB)/8, $0x8040201008040201
DATA rowBits<>+8(SB)/8, $0xffffffffffffffff
GLOBL rowBits<>(SB), RODATA|NOPTR, $16

// ROWS loads the 32 bytes at offset, and looks up the bit of each one's high nibble.
#define ROWS(offset, bytes, rows) \
	VMOVDQU offset(SI), bytes; \
	VPSRLW  $4, bytes, rows;   \
	VPAND   Y5, rows, rows;    \
	VPSHUFB rows, Y4, rows

// MEMBERS stores a bit for each of 32 bytes that is in the class whose columns are in Y6.
#define MEMBERS(offset, bytes, rows) \
	VPSHUFB   bytes, Y6, Y7; \
	VPAND     rows, Y7, Y7;  \
	VPCMPEQB  rows, Y7, Y7;  \
	VPMOVMSKB Y7, BX;        \
	MOVL      BX, offset(DI)

// func markClassesAVX2(columns [][16]byte, dst *uint64, text []byte)
TEXT ·markClassesAVX2(SB), NOSPLIT, $0-56
	MOVQ           dst+24(FP), DI
	MOVQ           text_base+32(FP), SI
	MOVQ           text_len+40(FP), DX
	MOVL           $0x0f, BX
	VMOVD          BX, X5
	VPBROADCASTB   X5, Y5
	VBROADCASTI128 rowBits<>(SB), Y4

block:
	ROWS(0, Y0, Y1)
	ROWS(32, Y2, Y3)
	MOVQ columns_base+0(FP), AX
	MOVQ columns_len+8(FP), CX

class:
	VBROADCASTI128 (AX), Y6
	MEMBERS(0, Y0, Y1)
	MEMBERS(4, Y2, Y3)
	ADDQ           $16, AX
	ADDQ           $8, DI
	DECQ           CX
	JNZ            class

	ADDQ $const_blockSize, SI
	SUBQ $const_blockSize, DX
	JNZ  block
	VZEROUPPER
	RET
