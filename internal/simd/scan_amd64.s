//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "splat_amd64.h"

// scanAVX2 reads one cell in each turn of its loop, from the 32 bytes that end with it.
//
//	DI   the next result          SI   the data
//	CX   the cells that are left  R8   the data, less 32 and the trim
//	BX   the next cell's bounds   R9   the stride in bytes
//	R10  lastBytes                R11  the trim plus one
//	R14  10^16
//	Y14  the decimal mark, as it is once Y13 is taken off    Y13  the digit 0    Y12  the value 9
//	Y11 to Y9  the weights 10, 100 and 10^4
//
// func scanAVX2(out *scientific, count int, cells *Cells, mark byte)
TEXT ·scanAVX2(SB), NOSPLIT, $0-25
	MOVQ out+0(FP), DI
	MOVQ count+8(FP), CX
	MOVQ cells+16(FP), DX
	MOVQ Cells_Data(DX), SI
	MOVQ Cells_Bounds(DX), BX
	MOVQ Cells_Stride(DX), R9
	SHLQ $2, R9
	MOVQ Cells_Trim(DX), R11
	LEAQ -32(SI), R8
	SUBQ R11, R8
	INCQ R11
	LEAQ lastBytes<>(SB), R10
	MOVQ $10000000000000000, R14
	MOVBLZX mark+24(FP), DX
	XORL $0x30, DX
	SPLAT(DX, X14, Y14)
	SPLAT($0x30, X13, Y13)
	SPLAT($9, X12, Y12)
	SPLAT8($0x010a010a010a010a, X11, Y11)
	SPLAT8($0x0001006400010064, X10, Y10)
	SPLAT8($0x0001271000012710, X9, Y9)

loop:
	// R13 is 1 for a minus, and DX the length after it, which must be from 1 to 24.
	MOVL (BX), AX
	MOVL 4(BX), DX
	VPXOR (R8)(DX*1), Y13, Y0
	XORL R13, R13
	CMPB 1(SI)(AX*1), $0x2d
	SETEQ R13B
	SUBL AX, DX
	SUBL R11, DX
	SUBL R13, DX
	LEAL -1(DX), AX
	CMPL AX, $24
	JAE decline
	VPAND (R10)(DX*1), Y0, Y0

	// R12 counts the bytes after the last mark, and is 32 if there is none. The bytes before the mark move up into its place.
	VPCMPEQB Y14, Y0, Y1
	VPMOVMSKB Y1, AX
	LZCNTL AX, R12
	VPERM2I128 $0x08, Y0, Y0, Y1
	VPALIGNR $15, Y1, Y0, Y1
	VMOVDQU (R10)(R12*1), Y2
	VPBLENDVB Y2, Y0, Y1, Y0

	// All bytes must now be digits. The length and the places add up to 1 only for a mark with no digit.
	VPSUBUSB Y12, Y0, Y1
	VPTEST Y1, Y1
	JNZ decline
	ADDL R12, DX
	CMPL DX, $1
	JEQ decline

	// Pairs of digits, then fours, then eights. Of the three eights, the first must be below 1000.
	VPMADDUBSW Y11, Y0, Y0
	VPMADDWD Y10, Y0, Y0
	VPACKUSDW Y0, Y0, Y0
	VPMADDWD Y9, Y0, Y0
	VPEXTRD $1, X0, AX
	CMPL AX, $1000
	JAE decline
	IMULQ R14, AX
	VEXTRACTI128 $1, Y0, X0
	VMOVD X0, DX
	IMULQ $100000000, DX
	ADDQ DX, AX
	VPEXTRD $1, X0, DX
	ADDQ DX, AX

	MOVQ AX, scientific_Digits(DI)
	CMPL R12, $32
	SETNE scientific_IsFraction(DI)
	ANDL $31, R12
	NEGL R12
	MOVL R12, scientific_Power(DI)
	MOVB R13B, scientific_IsNegative(DI)
	MOVB $1, scientific_IsRead(DI)

next:
	ADDQ R9, BX
	ADDQ $scientific__size, DI
	DECQ CX
	JNZ loop
	VZEROUPPER
	RET

decline:
	VPXOR X0, X0, X0
	VMOVDQU X0, (DI)
	JMP next

// The 32 bytes at offset n are a mask of the last n.
DATA lastBytes<>+32(SB)/8, $-1
DATA lastBytes<>+40(SB)/8, $-1
DATA lastBytes<>+48(SB)/8, $-1
DATA lastBytes<>+56(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $64
