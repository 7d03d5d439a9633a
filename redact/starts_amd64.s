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

// ADMITTED sets a bit of BX for each byte that has a bucket left.
#define ADMITTED \
	VPCMPEQB  Y4, Y2, Y2; \
	VPCMPEQB  Y4, Y3, Y3; \
	VPMOVMSKB Y2, BX;     \
	VPMOVMSKB Y3, CX;     \
	SHLQ      $32, CX;    \
	ORQ       CX, BX;     \
	NOTQ      BX

// func markAVX2(f *startFilter, b *block) (heads, words uint64)
TEXT ·markAVX2(SB), NOSPLIT, $0-32
	MOVQ         f+0(FP), AX
	MOVQ         b+8(FP), SI
	MOVL         $0x0f, BX
	VMOVD        BX, X5
	VPBROADCASTB X5, Y5
	VPXOR        Y4, Y4, Y4

	ADMIT_ALL
	NARROW(startFilter_heads, 0)
	NARROW((startFilter_heads+nibbleTables__size), 1)
	NARROW((startFilter_heads+2*nibbleTables__size), 2)
	NARROW((startFilter_heads+3*nibbleTables__size), 3)
	ADMITTED
	MOVQ BX, heads+16(FP)

	ADMIT_ALL
	NARROW(startFilter_words, 0)
	ADMITTED
	MOVQ BX, words+24(FP)
	VZEROUPPER
	RET
