package app

import (
	"context"
	"time"

	"sapwood/internal/platform/vsphere/vcenter"
)

// VCenterLogin reads the login for "collect --vsphere" from the environment.
func VCenterLogin(address string, getenv func(string) string) (vcenter.Login, error) {
	return vcenter.NewLogin(address, getenv)
}

// RecordVCenter records the VMs whose names match a pattern, or all if none is given.
func RecordVCenter(ctx context.Context, login vcenter.Login, patterns []string, now time.Time) (*vcenter.Recording, error) {
	return vcenter.Record(ctx, login, patterns, now)
}
