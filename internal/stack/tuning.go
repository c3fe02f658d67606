package stack

// Tuning is the kernel's and the block layer's settings.
type Tuning struct{}
