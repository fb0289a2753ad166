//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// PAIR takes a short literal, which may be none, and then a short copy.
#define PAIR \
	MOVBLZX (SI), AX \
	MOVOU 1(SI), X0 \
	MOVOU X0, (DI) \
	MOVBLZX shortElements_literalSize(R11)(AX*1), BX \
	MOVBLZX shortElements_literalLength(R11)(AX*1), CX \
	ADDQ BX, SI \
	ADDQ CX, DI \
	MOVBLZX (SI), AX \
	MOVL 1(SI), BX \
	ANDL shortElements_offsetMask(R11)(AX*4), BX \
	ADDL shortElements_offsetHigh(R11)(AX*4), BX \
	MOVL shortElements_copyLength(R11)(AX*4), CX \
	CMPL BX, CX \
	JCS done \
	MOVQ DI, DX \
	SUBQ BX, DX \
	CMPQ DX, R8 \
	JCS done \
	MOVOU (DX), X0 \
	MOVOU X0, (DI) \
	ADDQ CX, DI \
	ANDL $3, AX \
	LEAQ 1(SI)(AX*1), SI

// func unsnapShort(dst, src []byte, out, in int) (nextOut, nextIn int)
TEXT ·unsnapShort(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ (-4*const_shortLength)(R8)(R9*1), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R10
	LEAQ (-4*const_shortLength)(SI)(R10*1), R10
	MOVQ out+48(FP), DI
	ADDQ R8, DI
	ADDQ in+56(FP), SI
	LEAQ ·shortTags(SB), R11

loop:
	CMPQ SI, R10
	JGE done
	CMPQ DI, R9
	JGE done
	PAIR
	PAIR
	JMP loop

done:
	SUBQ src_base+24(FP), SI
	SUBQ R8, DI
	MOVQ DI, nextOut+64(FP)
	MOVQ SI, nextIn+72(FP)
	RET
