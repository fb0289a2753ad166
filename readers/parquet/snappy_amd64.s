//go:build !purego && !librarysnappy

#include "go_asm.h"
#include "textflag.h"

// places holds the numbers 0 to 15.
DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL places<>(SB), RODATA|NOPTR, $16

// The 16 bytes from 16-n on have their first n set.
DATA leading<>+0(SB)/8, $-1
DATA leading<>+8(SB)/8, $-1
DATA leading<>+16(SB)/8, $0
DATA leading<>+24(SB)/8, $0
GLOBL leading<>(SB), RODATA|NOPTR, $32

// FILL sets all bytes of a register.
#define FILL(value, register) \
	MOVL $value, AX \
	VMOVD AX, X0 \
	VPBROADCASTB X0, register

// func findRounds(rounds *roundTable, window []byte)
TEXT ·findRounds(SB), NOSPLIT, $0-32
	MOVQ rounds+0(FP), DI
	MOVQ window_base+8(FP), SI
	MOVQ window_len+16(FP), CX
	VPXOR Y7, Y7, Y7
	FILL(1, Y8)
	FILL(3, Y9)
	FILL(0x3f, Y10)
	FILL(const_moveSize, Y11)
	FILL(0x70, Y12) // A saturating sum with this makes VPSHUFB give zero for any index above 15.
	VBROADCASTI128 places<>(SB), Y13
	XORL BX, BX

next:
	CMPQ BX, CX
	JGE done

	// Y2 is -1 where a literal starts. Y3 is its length, and Y4 is where the copy's tag is.
	VMOVDQU (SI)(BX*1), Y0
	VMOVDQU 16(SI)(BX*1), Y1
	VPAND Y9, Y0, Y2
	VPCMPEQB Y7, Y2, Y2
	VPSRLW $2, Y0, Y3
	VPAND Y10, Y3, Y3
	VPADDB Y8, Y3, Y3
	VPAND Y2, Y3, Y3
	VPSUBB Y2, Y3, Y4

	// Pick that tag from the same 16 bytes (Y0) or the next (Y1). It is zero if it lies beyond them, or the literal is long.
	VPADDB Y13, Y4, Y5
	VPSUBB Y11, Y5, Y6
	VPADDUSB Y12, Y5, Y5
	VPADDUSB Y12, Y6, Y6
	VPSHUFB Y5, Y0, Y0
	VPSHUFB Y6, Y1, Y1
	VPOR Y1, Y0, Y0
	VPCMPGTB Y11, Y3, Y5
	VPANDN Y0, Y5, Y0

	// The low bits of a copy's tag are the size of its offset.
	VPAND Y9, Y0, Y1
	VPADDB Y8, Y1, Y1
	VPADDB Y4, Y1, Y1

	VMOVDQU Y1, roundTable_size(DI)(BX*1)
	VMOVDQU Y3, roundTable_literalLength(DI)(BX*1)
	VMOVDQU Y4, roundTable_copyStart(DI)(BX*1)
	VMOVDQU Y0, roundTable_copyTag(DI)(BX*1)
	ADDQ $const_vectorSize, BX
	JMP next

done:
	VZEROUPPER
	RET

//	SI       the next round's place in the roundTable
//	DI       the next byte of dst
//	R10, R9  where SI and DI have to stop
//	R8       the start of dst
//	R11      copies
//	R12      the distance from the roundTable to the window
//	R13      the end of the set bytes in leading
//
// For each round, R15 is its size in the source, and R14 points past its first tag. AX is the literal's length,
// BX is the copy's offset, and CX is the length of the literal and the copy together.

// func decodeRounds(dst, window []byte, out, in int, rounds *roundTable, copies *copyTags) (nextOut, nextIn int)
TEXT ·decodeRounds(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ -const_outputMargin(R8)(R9*1), R9
	MOVQ rounds+64(FP), SI
	MOVQ window_len+32(FP), R10
	ADDQ SI, R10
	MOVQ window_base+24(FP), R12
	SUBQ SI, R12
	MOVQ out+48(FP), DI
	ADDQ R8, DI
	ADDQ in+56(FP), SI
	MOVQ copies+72(FP), R11
	LEAQ leading<>+16(SB), R13

next:
	CMPQ SI, R10
	JGE done
	CMPQ DI, R9
	JGE done

	MOVBLZX roundTable_size(SI), R15
	LEAQ 1(SI)(R12*1), R14
	MOVBLZX roundTable_copyTag(SI), DX
	MOVBLZX roundTable_copyStart(SI), BX
	MOVBLZX roundTable_literalLength(SI), AX
	MOVL (R14)(BX*1), BX
	ANDL copyTags_offsetMask(R11)(DX*4), BX
	ADDL copyTags_offsetHigh(R11)(DX*4), BX
	MOVL copyTags_length(R11)(DX*4), CX
	ADDL AX, CX

	// Most rounds fit one move, and copy only bytes that lie before the round.
	CMPL CX, $const_moveSize
	JHI inSteps
	CMPL BX, CX
	JCS inSteps
	MOVQ DI, DX
	SUBQ BX, DX
	CMPQ DX, R8
	JLT inSteps

	// Load the copy as if it began where the literal does, and lay the literal over it. With one store for each round,
	// a copy from the round before, as in a column of times, loads just what was stored. The processor need not wait for that.
	NEGQ AX
	VMOVDQU (R13)(AX*1), X1
	VMOVDQU (DX), X0
	VPBLENDVB X1, (R14), X0, X0
	VMOVDQU X0, (DI)
	ADDQ CX, DI
	ADDQ R15, SI
	JMP next

inSteps:
	// Move the literal, and then the copy 8 bytes at a time. Those bytes must all lie within dst, and have been written.
	CMPL CX, $const_refused
	JCC done
	CMPL BX, $8
	JCS done
	LEAQ (DI)(AX*1), DX
	SUBQ BX, DX
	CMPQ DX, R8
	JLT done
	VMOVDQU (R14), X0
	VMOVDQU X0, (DI)
	ADDQ CX, DI

step:
	MOVQ (DX), AX
	MOVQ AX, (DX)(BX*1)
	ADDQ $8, DX
	LEAQ (DX)(BX*1), AX
	CMPQ AX, DI
	JLT step
	ADDQ R15, SI
	JMP next

done:
	SUBQ rounds+64(FP), SI
	SUBQ R8, DI
	MOVQ DI, nextOut+80(FP)
	MOVQ SI, nextIn+88(FP)
	RET
