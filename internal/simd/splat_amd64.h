// SPLAT fills y with the byte in a constant or a register.
#define SPLAT(value, x, y) \
	MOVL value, AX \
	VMOVD AX, x \
	VPBROADCASTB x, y
