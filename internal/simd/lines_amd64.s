//go:build !purego

#include "go_asm.h"
#include "splat_amd64.h"
#include "textflag.h"

// linesAVX2 matches the text of a step and then skips a value, until the line ends. At anything unexpected it
// jumps to done, and the line that it was reading is not counted.
//
//	SI   the data                 DI   the line's row
//	R8   the start of the line    DX   the place within it
//	BX   the step                 R9   the values that the line still has
//	R10  the slot of the value    R13  the stride
//	R12  the lines read so far
//	Y8   the quote    Y9  the backslash    Y10  the highest control character
//	Y11  the digit 0  Y12  what sets a byte's high bit if it is above 9
//
// func linesAVX2(rows *uint32, most, stride int, data *byte, at int, steps *Step, values int) (count, next int)
TEXT ·linesAVX2(SB), NOSPLIT, $0-72
	MOVQ rows+0(FP), DI
	MOVQ data+24(FP), SI
	MOVQ at+32(FP), R8
	MOVQ stride+16(FP), R13
	XORL R12, R12
	SPLAT($0x22, X8, Y8)
	SPLAT($0x5c, X9, Y9)
	SPLAT($0x1f, X10, Y10)
	SPLAT($0x30, X11, Y11)
	SPLAT($0x76, X12, Y12)

line:
	MOVQ R8, DX
	MOVQ steps+40(FP), BX
	MOVQ values+48(FP), R9

step:
	// The text of the step must stand here. If a value follows, its slot gets the place before it.
	VMOVDQU (SI)(DX*1), Y0
	VPXOR Step_want(BX), Y0, Y0
	VPTEST Step_mask(BX), Y0
	JNZ done
	ADDL Step_size(BX), DX
	DECQ R9
	JLT end
	MOVL Step_slot(BX), R10
	ADDQ $Step__size, BX
	LEAL -1(DX), AX
	MOVL AX, (DI)(R10*4)
	MOVBLZX (SI)(DX*1), R11
	CMPL R11, $0x22
	JEQ string

	// AX gets a bit for each of 32 bytes that is no digit, except for a leading minus.
	// R11 gets the start of the digits, and CX their end.
	VPXOR (SI)(DX*1), Y11, Y0
	VPADDUSB Y12, Y0, Y0
	VPMOVMSKB Y0, AX
	CMPL R11, $0x2d
	SETEQ R11B
	ANDNL AX, R11, AX
	TZCNTL AX, CX
	ADDQ DX, CX
	ADDQ DX, R11
	CMPQ CX, R11
	JEQ word
	CMPB (SI)(R11*1), $0x30
	JEQ zero

whole:
	// A point must have at least one digit after it.
	CMPB (SI)(CX*1), $0x2e
	JNE number
	BLSRL AX, AX
	LEAQ 1(CX), R11
	TZCNTL AX, CX
	ADDQ DX, CX
	CMPQ CX, R11
	JLE done

number:
	MOVBLZX (SI)(CX*1), AX
	ORL $0x20, AX
	CMPL AX, $0x65
	JEQ exponent

stored:
	// If more digits follow, the text of the next step will not match.
	MOVQ CX, DX
	MOVL DX, 4(DI)(R10*4)
	JMP step

exponent:
	// A plus and a minus are two apart. At least one digit must follow, from R11 on.
	MOVBLZX 1(SI)(CX*1), AX
	SUBL $0x2b, AX
	XORL R11, R11
	TESTL $~2, AX
	SETEQ R11B
	LEAQ 1(CX)(R11*1), R11
	VPXOR (SI)(R11*1), Y11, Y0
	VPADDUSB Y12, Y0, Y0
	VPMOVMSKB Y0, AX
	TZCNTL AX, CX
	JEQ done
	ADDQ R11, CX
	JMP stored

zero:
	// A leading zero must be the only digit before the point.
	INCQ R11
	CMPQ CX, R11
	JEQ whole
	JMP done

word:
	// With no digits, only true, false and null are taken. The last is stored as a value of no bytes.
	LEAQ 4(DX), CX
	CMPL (SI)(DX*1), $0x65757274
	JEQ stored
	CMPL (SI)(DX*1), $0x736c6166
	JEQ false
	CMPL (SI)(DX*1), $0x6c6c756e
	JNE done
	MOVL DX, 4(DI)(R10*4)
	MOVQ CX, DX
	JMP step

false:
	CMPB (SI)(CX*1), $0x65
	JNE done
	INCQ CX
	JMP stored

string:
	// The first quote, backslash or control character must be a quote.
	VMOVDQU 1(SI)(DX*1), Y0
	VPCMPEQB Y8, Y0, Y1
	VPCMPEQB Y9, Y0, Y2
	VPMINUB Y10, Y0, Y3
	VPCMPEQB Y3, Y0, Y3
	VPOR Y1, Y2, Y1
	VPOR Y1, Y3, Y1
	VPMOVMSKB Y1, AX
	TZCNTL AX, CX
	JCS longer
	LEAQ 2(DX)(CX*1), DX
	CMPB -1(SI)(DX*1), $0x22
	JNE done
	MOVL DX, 4(DI)(R10*4)
	JMP step

longer:
	ADDQ $32, DX
	JMP string

end:
	// The row gets the bounds of its line, which must end with LF or CRLF.
	MOVL R8, (DI)
	MOVL DX, 4(DI)
	CMPW (SI)(DX*1), $0x0a0d
	JNE feed
	INCQ DX

feed:
	CMPB (SI)(DX*1), $0x0a
	JNE done
	LEAQ 1(DX), R8
	LEAQ (DI)(R13*4), DI
	INCQ R12
	CMPQ R12, most+8(FP)
	JLT line

done:
	MOVQ R12, count+56(FP)
	MOVQ R8, next+64(FP)
	VZEROUPPER
	RET
