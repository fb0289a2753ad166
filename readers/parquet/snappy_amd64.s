//go:build !purego && !librarysnappy

#include "go_asm.h"
#include "textflag.h"

// Each round takes a short literal, which may be none, and then a short copy.
// Each tag's place depends on the tag before it, and that chain sets the speed.
// So the copy's tag is shifted out of the word that was loaded for the literal, which is quicker than a second load.
//
//	SI, DI   the next byte of src and of dst
//	R10, R9  where SI and DI are too near the end to move 16 bytes twice
//	R8       the start of dst
//	R11      copies
//	R12      the next 8 bytes of src; its low byte is the current tag
//	R13      zero

// func decodeShortElements(dst, src []byte, out, in int, copies *copyTags) (nextOut, nextIn int)
TEXT ·decodeShortElements(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ (-2*const_shortLength)(R8)(R9*1), R9
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R10
	LEAQ (-2*const_shortLength)(SI)(R10*1), R10
	MOVQ out+48(FP), DI
	ADDQ R8, DI
	ADDQ in+56(FP), SI
	MOVQ copies+64(FP), R11
	XORL R13, R13

loop:
	CMPQ SI, R10
	JGE done
	CMPQ DI, R9
	JGE done

	// Move 16 bytes as if a literal came next. What does not belong there is overwritten later.
	MOVQ (SI), R12
	MOVOU 1(SI), X0
	MOVOU X0, (DI)
	MOVL R12, CX
	ANDL $0xfc, CX
	LEAL 16(CX)(CX*1), CX // The bits in a literal, with its tag.
	TESTB $3, R12
	CMOVLNE R13, CX
	CMPL CX, $56
	JHI longer
	SHRQ CX, R12
	SHRL $3, CX

copy:
	// CX is the size of the literal with its tag, or zero.
	ADDQ CX, SI
	CMPL CX, $1
	ADCL $-1, CX // One less for the tag, if there was one.
	ADDQ CX, DI

	// Look up the copy's offset (BX) and length (CX). Stop if it overlaps itself or starts before dst.
	MOVBLZX R12, AX
	MOVL 1(SI), BX
	ANDL copyTags_offsetMask(R11)(AX*4), BX
	ADDL copyTags_offsetHigh(R11)(AX*4), BX
	MOVL copyTags_length(R11)(AX*4), CX
	CMPL BX, CX
	JCS done
	MOVQ DI, DX
	SUBQ BX, DX
	CMPQ DX, R8
	JLT done
	MOVOU (DX), X0
	MOVOU X0, (DI)
	ADDQ CX, DI
	INCQ SI // Past the tag, whose low bits are the size of the offset.
	ANDL $3, R12
	ADDQ R12, SI
	JMP loop

longer:
	// The literal fills the rest of R12, so the tag after it has to be loaded.
	SHRL $3, CX
	CMPL CX, $(const_shortLength+1)
	JHI done
	MOVBLZX (SI)(CX*1), R12
	JMP copy

done:
	SUBQ src_base+24(FP), SI
	SUBQ R8, DI
	MOVQ DI, nextOut+72(FP)
	MOVQ SI, nextIn+80(FP)
	RET
