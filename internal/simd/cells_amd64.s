//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "splat_amd64.h"

// DIGITS leaves the next cell's digits right-aligned in x, and the offset of its recipe in DX.
// It loads the 16 bytes that end with the cell, and finds the recipe's three indexes: the minus in R13,
// the length in DX, and in AX the number of bytes after the last mark.
#define DIGITS(x) \
	MOVL (BX), AX \
	MOVL 4(BX), DX \
	ADDQ R9, BX \
	VMOVDQU (R8)(DX*1), x \
	XORL R13, R13 \
	CMPB 1(SI)(AX*1), $0x2d \
	SETEQ R13B \
	SUBL AX, DX \
	SUBL R11, DX \
	CMPL DX, R12 \
	CMOVLHI R12, DX \
	VPCMPEQB x, X14, X4 \
	VPMOVMSKB X4, AX \
	LZCNTL AX, AX \
	LEAL (R13)(DX*2), DX \
	SHLL $5, DX \
	ADDL AX, DX \
	SHLL $5, DX \
	VPXOR X13, x, x \
	VPSHUFB (R10)(DX*1), x, x

// decimalsAVX2 converts four cells in each turn of its loop.
//
//	DI   the next result          SI   the data
//	CX   the turns that are left  R8   the data, less 16 and the trim
//	BX   the next cell's bounds   R9   the stride in bytes
//	R10  the recipes              R11  the trim plus one
//	R12  the highest length that has a recipe
//	X14  the decimal mark         Y13  the digit 0    Y12  the value 9
//	Y11 to Y8  the weights 10, 100, 10^4 and 10^8
//	Y7   is not zero once a cell was declined
//
// func decimalsAVX2(out *float64, fours int, cells *Cells, table *recipes, mark byte) (declined bool)
TEXT ·decimalsAVX2(SB), NOSPLIT, $0-41
	MOVQ out+0(FP), DI
	MOVQ fours+8(FP), CX
	MOVQ cells+16(FP), DX
	MOVQ Cells_Data(DX), SI
	MOVQ Cells_Bounds(DX), BX
	MOVQ Cells_Stride(DX), R9
	SHLQ $2, R9
	MOVQ Cells_Trim(DX), R11
	LEAQ -16(SI), R8
	SUBQ R11, R8
	INCQ R11
	MOVL $17, R12
	MOVQ table+24(FP), R10
	SUBQ $(16*recipe__size), R10 // LZCNTL counts 16 bits too many.
	MOVBLZX mark+32(FP), AX
	VMOVD AX, X14
	VPBROADCASTB X14, X14
	SPLAT8($0x3030303030303030, X13, Y13)
	SPLAT8($0x0909090909090909, X12, Y12)
	SPLAT8($0x010a010a010a010a, X11, Y11)
	SPLAT8($0x0001006400010064, X10, Y10)
	SPLAT8($0x0001271000012710, X9, Y9)
	SPLAT8($100000000, X8, Y8)
	VPXOR Y7, Y7, Y7

loop:
	// Y0 and Y1 get the digits of two cells each, and Y5 the four divisors.
	DIGITS(X0)
	VMOVQ recipe_divisor(R10)(DX*1), X5
	DIGITS(X1)
	VMOVHPD recipe_divisor(R10)(DX*1), X5, X5
	DIGITS(X2)
	VMOVQ recipe_divisor(R10)(DX*1), X6
	DIGITS(X3)
	VMOVHPD recipe_divisor(R10)(DX*1), X6, X6
	VINSERTI128 $1, X2, Y0, Y0
	VINSERTI128 $1, X3, Y1, Y1
	VINSERTI128 $1, X6, Y5, Y5

	// A byte that is no digit sets all bits of its cell's divisor, which marks it as declined.
	VPSUBUSB Y12, Y0, Y2
	VPSUBUSB Y12, Y1, Y3
	VPACKSSWB Y3, Y2, Y2
	VPXOR Y3, Y3, Y3
	VPCMPEQQ Y3, Y2, Y2
	VPCMPEQQ Y3, Y2, Y2
	VPOR Y2, Y5, Y5

	// Pairs of digits, then fours, then eights, then all sixteen.
	VPMADDUBSW Y11, Y0, Y0
	VPMADDUBSW Y11, Y1, Y1
	VPMADDWD Y10, Y0, Y0
	VPMADDWD Y10, Y1, Y1
	VPACKUSDW Y1, Y0, Y0
	VPMADDWD Y9, Y0, Y0
	VPMULUDQ Y8, Y0, Y1
	VPSRLQ $32, Y0, Y0
	VPADDQ Y1, Y0, Y0

	// An integer below 2^52 becomes a float by way of the mantissa of 2^52.
	VPBROADCASTQ twoTo52<>(SB), Y1
	VPOR Y1, Y0, Y0
	VSUBPD Y1, Y0, Y0

	VPCMPEQQ Y3, Y3, Y3
	VPCMPEQQ Y3, Y5, Y2
	VPOR Y2, Y7, Y7

	// The division places the decimal mark and gives the sign. A divisor that is NaN becomes the result.
	VDIVPD Y5, Y0, Y0
	VMOVUPD Y0, (DI)
	ADDQ $32, DI
	DECQ CX
	JNZ loop

	VPTEST Y7, Y7
	SETNE declined+40(FP)
	VZEROUPPER
	RET

DATA twoTo52<>+0(SB)/8, $0x4330000000000000
GLOBL twoTo52<>(SB), RODATA|NOPTR, $8

// The first 16 bytes turn the pairs HH MM SS 0f ff ff ff ff into minutes, tenths of a second and two groups of four digits.
// The next 8 turn those into the tenths of the day and the nanoseconds within the tenth.
DATA clockWeights<>+0(SB)/8, $0x0001000a0001003c
DATA clockWeights<>+8(SB)/8, $0x0001006400010064
DATA clockWeights<>+16(SB)/8, $0x0001271000010258
GLOBL clockWeights<>(SB), RODATA|NOPTR, $32

// instantsAVX2 converts one cell in each turn of its loop.
//
//	DI   the results              SI   the data
//	CX   the cell's index         R12  the index to stop at
//	BX   the cell's bounds        R9   the stride in bytes
//	R10  the patterns             R11  the trim plus one
//	X11, X10, X9  the weights that combine digits, in the order of their use
//
// func instantsAVX2(out *int64, from, to int, cells *Cells, patterns *Patterns) int
TEXT ·instantsAVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ from+8(FP), CX
	MOVQ to+16(FP), R12
	MOVQ cells+24(FP), DX
	MOVQ Cells_Data(DX), SI
	MOVQ Cells_Stride(DX), R9
	SHLQ $2, R9
	MOVQ R9, BX
	IMULQ CX, BX
	ADDQ Cells_Bounds(DX), BX
	MOVQ Cells_Trim(DX), R11
	INCQ R11
	MOVQ patterns+32(FP), R10
	SPLAT8($0x010a010a010a010a, X11, Y11)
	VMOVDQU clockWeights<>+0(SB), X10
	VMOVDQU clockWeights<>+16(SB), X9

loop:
	// AX gets the place before the cell, and DX the pattern for its length.
	MOVL (BX), AX
	MOVL 4(BX), DX
	ADDQ R9, BX
	SUBL AX, DX
	SUBL R11, DX
	CMPL DX, $const_PatternSize
	JHI done
	IMUL3Q $Pattern__size, DX, DX
	ADDQ R10, DX

	// Each byte must be within its limit. The XOR also turns digits into their values.
	VMOVDQU 1(SI)(AX*1), Y0
	VMOVDQU 33(SI)(AX*1), X1
	VPXOR Pattern_want(DX), Y0, Y0
	VPXOR (Pattern_want+32)(DX), X1, X1
	VPSUBUSB Pattern_limit(DX), Y0, Y2
	VPSUBUSB (Pattern_limit+32)(DX), X1, X1
	VPOR Y1, Y2, Y2
	VPTEST Y2, Y2
	JNZ done

	// The lower half of R8 gets the tenths of the day, and the upper half the nanoseconds within the tenth.
	VPSHUFB Pattern_digits(DX), Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPOR X1, X0, X0
	VPMADDUBSW X11, X0, X0
	VPMADDWD X10, X0, X0
	VPACKUSDW X0, X0, X0
	VPMADDWD X9, X0, X0
	VMOVQ X0, R8
	MOVL R8, AX
	CMPQ AX, Pattern_tenthsBelow(DX)
	JGE done
	IMUL3Q $100000000, AX, AX
	SHRQ $32, R8
	ADDQ Pattern_origin(DX), AX
	ADDQ R8, AX
	MOVQ AX, (DI)(CX*8)
	INCQ CX
	CMPQ CX, R12
	JLT loop

done:
	MOVQ CX, ret+40(FP)
	VZEROUPPER
	RET
