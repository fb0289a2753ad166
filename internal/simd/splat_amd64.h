// SPLAT fills y with the byte in a constant or a register. x is the lower half of y. It overwrites AX.
#define SPLAT(value, x, y) \
	MOVL value, AX \
	VMOVD AX, x \
	VPBROADCASTB x, y
