package azure

import (
	"regexp"

	"sapwood/internal/evidence/redact"
)

var redactable = redact.Names{
	Places: []redact.Place{
		{ID: MetadataProbe, Pattern: regexp.MustCompile(`\A\{\s*"name":\s*"([^"]+)"`), Hosts: true},
		{ID: MetadataProbe, Pattern: regexp.MustCompile(`"(?:name|vmId|resourceGroupName|subscriptionId)":\s*"([^"]+)"`)},
		{Pattern: regexp.MustCompile(`(?i)/(?:subscriptions|resourceGroups|providers/Microsoft\.\w+/\w+)/([^/"\s]+)`)},
	},
	PublicDomains: []string{"core.windows.net"}, // Azure Files
}
