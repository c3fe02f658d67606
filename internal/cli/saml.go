package cli

import "github.com/spf13/cobra"

func (a *app) samlCertCommand() *cobra.Command { return &cobra.Command{Use: "saml-cert", Hidden: true} }
