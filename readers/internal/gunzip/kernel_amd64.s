//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// REFILL makes all 64 bits of AX the next ones of the stream, and counts at least 56 of them. It overwrites R13.
#define REFILL \
	SHLXQ CX, (SI), R13 \
	ORQ R13, AX \
	MOVL CX, R13 \
	NOTL R13 \
	ANDL $56, R13 \
	SHRL $3, R13 \
	ADDQ R13, SI \
	ORL $56, CX

// LOOKUP loads the entry for the next literal or length into BX.
#define LOOKUP \
	MOVL AX, BX \
	ANDL $((1<<const_lengthTableBits)-1), BX \
	MOVL (decoder_lengths+code_table)(R10)(BX*4), BX

// LITERAL writes the literal of the entry in BX, and looks up the next entry.
#define LITERAL \
	SHRXQ BX, AX, AX \
	SUBL BX, CX \
	SHRL $const_baseShift, BX \
	MOVB BX, (DI) \
	INCQ DI \
	LOOKUP

// VALUE gives the base of an entry plus its extra bits, for the given bits of the stream. It overwrites R13.
#define VALUE(entry, bits, value) \
	BZHIQ entry, bits, value \
	RORXL $const_codeLengthShift, entry, R13 \
	SHRXQ R13, value, value \
	MOVL entry, R13 \
	SHRL $const_baseShift, R13 \
	ADDQ R13, value

// inflateBMI2 decodes up to three literals, or up to one literal and a match, in each turn of its loop.
// The latter take at most 11 + 16 + 23 bits, which leaves enough of the 64 to look up the next entry before refilling.
//
//	AX   the next bits            CX   their count, in its lowest six bits
//	SI   the next input           R8   the last input from which eight bytes can be loaded
//	DI   the next output          R9   the output to stop at
//	R10  the decoder              R11  the start of the output
//	BX   the next entry
//
// func inflateBMI2(d *decoder, limit int)
TEXT ·inflateBMI2(SB), NOSPLIT, $0-16
	MOVQ d+0(FP), R10
	MOVQ (decoder_bitReader+bitReader_bits)(R10), AX
	MOVQ (decoder_bitReader+bitReader_count)(R10), CX
	LEAQ (decoder_bitReader+bitReader_input)(R10), SI
	MOVQ (decoder_bitReader+bitReader_filled)(R10), R8
	LEAQ -8(SI)(R8*1), R8
	ADDQ (decoder_bitReader+bitReader_at)(R10), SI
	LEAQ decoder_output(R10), R11
	MOVQ decoder_end(R10), DI
	ADDQ R11, DI
	MOVQ limit+8(FP), R9
	ADDQ R11, R9
	CMPQ SI, R8
	JHI done
	REFILL
	LOOKUP

	PCALIGN $32
loop:
	CMPQ SI, R8
	JHI done
	CMPQ DI, R9
	JCC done
	REFILL
	TESTL BX, BX
	JPL match
	LITERAL
	TESTL BX, BX
	JPL match
	LITERAL
	TESTL BX, BX
	JPL loop
	LITERAL
	JMP loop

match:
	// R12 gets the length and R15 the distance. Nothing is consumed until both have proved sound.
	TESTL $const_matchFlag, BX
	JZ done
	SHRXQ BX, AX, R14
	MOVL R14, DX
	ANDL $((1<<const_distanceTableBits)-1), DX
	MOVL (decoder_distances+code_table)(R10)(DX*4), DX
	VALUE(BX, AX, R12)
	TESTL $const_matchFlag, DX
	JZ done
	VALUE(DX, R14, R15)
	MOVQ DI, R13
	SUBQ R15, R13
	CMPQ R13, R11
	JLT done
	SHRXQ DX, R14, AX
	SUBL BX, CX
	SUBL DX, CX
	LOOKUP

	// R13 is where the copy reads, and DX where it writes. It may write up to 32 bytes too many.
	MOVQ DI, DX
	ADDQ R12, DI
	CMPQ R15, $16
	JCS near

copy32:
	MOVOU (R13), X0
	MOVOU X0, (DX)
	MOVOU 16(R13), X0
	MOVOU X0, 16(DX)
	ADDQ $32, R13
	ADDQ $32, DX
	CMPQ DX, DI
	JCS copy32
	JMP loop

near:
	// Of each 16 bytes that are copied, only as many as the distance are right. That doubles the stretch that repeats.
	MOVOU (R13), X0
	MOVOU X0, (DX)
	ADDQ R15, DX
	CMPQ DX, DI
	JCC loop
	ADDQ R15, R15
	CMPQ R15, $16
	JCS near
	JMP copy32

done:
	MOVQ AX, (decoder_bitReader+bitReader_bits)(R10)
	ANDL $63, CX
	MOVQ CX, (decoder_bitReader+bitReader_count)(R10)
	LEAQ (decoder_bitReader+bitReader_input)(R10), DX
	SUBQ DX, SI
	MOVQ SI, (decoder_bitReader+bitReader_at)(R10)
	SUBQ R11, DI
	MOVQ DI, decoder_end(R10)
	RET
