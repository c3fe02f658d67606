package rules

import (
	"fmt"

	"sapwood/internal/model/fix"
)

var samlCertificate = Rule{
	ID:       "saml-certificate",
	Title:    "A Power BI gateway can sign with its SAML certificate",
	Why:      "The gateway can use the key only through one cryptographic provider. With any other, single sign-on to HANA fails.",
	Verdicts: `A log with "Invalid provider type specified" fails.`,
	Sources:  []Source{{"Microsoft, SAML single sign-on for HANA", "https://learn.microsoft.com/power-bi/connect-data/service-gateway-sso-saml"}},
	check: func(a *audit) {
		if tuning := a.host.Tuning; tuning != nil && tuning.GatewayFault > 0 {
			a.onHost(nil, Finding{
				Status: Fail, Got: "Invalid provider type specified", Want: "a key-exchange key of the Enhanced RSA and AES provider",
				Seen: fmt.Sprint("the log, line ", tuning.GatewayFault),
				Fix: advice("Make a new certificate with this script, and follow the steps at its end.",
					fix.Run("sapwood", "saml-cert", "--name", "pbi-gateway", "-o", "saml.ps1")),
			})
		}
	},
}
