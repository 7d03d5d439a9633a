package main

import (
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
)

// heedMemoryCap tells the collector of a cap on the process, which it would otherwise run into
// with a heap that is half garbage. GOMEMLIMIT still wins.
func heedMemoryCap() {
	var data, space syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &data) != nil || syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil {
		return
	}
	container, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(heapTarget(data.Cur, space.Cur, string(container)))
	}
}

// heapTarget leaves half of the lowest cap for the copies of a large message.
func heapTarget(data, addressSpace uint64, container string) int64 {
	// The runtime reserves this much address space before it has any heap.
	const reserved, least = 720 << 20, 128 << 20
	lowest := min(data, addressSpace-min(addressSpace, reserved))
	if limit, err := strconv.ParseUint(strings.TrimSpace(container), 10, 64); err == nil {
		lowest = min(lowest, limit)
	}
	return int64(max(lowest, least) / 2)
}
