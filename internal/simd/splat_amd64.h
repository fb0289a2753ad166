// SPLAT fills y with the byte in a constant or a register. x is the lower half of y. It overwrites AX.
#define SPLAT(value, x, y) \
	MOVL value, AX \
	VMOVD AX, x \
	VPBROADCASTB x, y

// SPLAT8 fills y with copies of eight bytes. x is the lower half of y. It overwrites AX.
#define SPLAT8(value, x, y) \
	MOVQ value, AX \
	VMOVQ AX, x \
	VPBROADCASTQ x, y
