//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func unsnapShort(dst, src []byte, out, in int) (nextOut, nextIn int)
TEXT ·unsnapShort(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	SUBQ $const_shortElement, R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R10
	LEAQ (-const_shortElement-1)(SI)(R10*1), R10
	MOVQ out+48(FP), DI
	ADDQ in+56(FP), SI
	LEAQ ·snappyTags(SB), R11

loop:
	CMPQ SI, R10
	JAE done
	CMPQ DI, R9
	JGE done
	MOVBLZX (SI), AX
	MOVL 1(SI), BX
	ANDL snappyTag_offsetMask(R11)(AX*8), BX
	MOVWLZX snappyTag_offsetHigh(R11)(AX*8), CX
	ADDQ CX, BX
	MOVBLZX snappyTag_shortLength(R11)(AX*8), CX
	MOVQ DI, DX
	SUBQ BX, DX
	JLT done
	ADDQ R8, DX

	// So far it is a copy of CX bytes from DX. A literal differs in its source and in where the next element is.
	MOVL AX, R12
	SHRL $2, R12
	LEAQ 2(SI)(R12*1), R12
	LEAQ 1(SI), R13
	ANDL $3, AX
	LEAQ 1(SI)(AX*1), AX
	CMOVQEQ R12, AX
	CMOVQEQ R13, DX
	CMOVQEQ CX, BX
	CMPQ BX, CX
	JLT done
	CMPQ CX, $const_shortElement
	JGT done
	MOVOU (DX), X0
	MOVOU X0, (R8)(DI*1)
	ADDQ CX, DI
	MOVQ AX, SI
	JMP loop

done:
	SUBQ src_base+24(FP), SI
	MOVQ DI, nextOut+64(FP)
	MOVQ SI, nextIn+72(FP)
	RET
