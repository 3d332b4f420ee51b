#include "textflag.h"

TEXT runtime·lcttraceCounterNow<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	RET
