//go:build !purego

#include "textflag.h"

// NEON cannot gather one bit from each byte. So EQUAL gives each of the 64 bytes in V0 to V3 that equals want
// its own bit from V20, and adds neighbours twice. Each byte of out then holds the bits of four bytes.
#define EQUAL(want, out) \
	VCMEQ want.B16, V0.B16, V4.B16 \
	VCMEQ want.B16, V1.B16, V5.B16 \
	VCMEQ want.B16, V2.B16, V6.B16 \
	VCMEQ want.B16, V3.B16, V7.B16 \
	VAND V20.B16, V4.B16, V4.B16 \
	VAND V20.B16, V5.B16, V5.B16 \
	VAND V20.B16, V6.B16, V6.B16 \
	VAND V20.B16, V7.B16, V7.B16 \
	VADDP V5.B16, V4.B16, V4.B16 \
	VADDP V7.B16, V6.B16, V6.B16 \
	VADDP V6.B16, V4.B16, out.B16

// classifyNEON keeps the delimiter, LF, CR and the quote in V16 to V19.
//
// func classifyNEON(masks *Masks, data *byte, count int, delimiter byte)
TEXT ·classifyNEON(SB), NOSPLIT, $0-25
	MOVD masks+0(FP), R0
	MOVD data+8(FP), R1
	MOVD count+16(FP), R2
	MOVBU delimiter+24(FP), R3
	VDUP R3, V16.B16
	VMOVI $0x0a, V17.B16
	VMOVI $0x0d, V18.B16
	VMOVI $0x22, V19.B16
	MOVD $0x8040201008040201, R3
	VDUP R3, V20.D2

loop:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	EQUAL(V16, V21)
	EQUAL(V17, V22)
	EQUAL(V18, V23)
	EQUAL(V19, V24)

	// One more addition of neighbours leaves two whole masks in each register.
	VADDP V22.B16, V21.B16, V21.B16
	VADDP V24.B16, V23.B16, V22.B16
	VST1.P [V21.B16, V22.B16], 32(R0)
	SUBS $1, R2
	BNE loop
	RET
