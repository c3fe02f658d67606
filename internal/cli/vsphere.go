package cli

import "github.com/spf13/cobra"

type vsphereFlags struct{ url string }

func (f *vsphereFlags) add(*cobra.Command) {}

func (a *app) collectVSphere(*cobra.Command, vsphereFlags, output) error { return nil }
