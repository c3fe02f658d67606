// Package cib finds the storage that a Pacemaker configuration names.
package cib

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// Parameter is one setting of a cluster resource that names storage.
type Parameter struct {
	// Agent is the resource's type, such as Filesystem.
	Agent string `json:"agent"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

// storageParameters is the allow-list: fence agents keep passwords beside these.
var storageParameters = map[string][]string{
	"Filesystem":   {"directory"},
	"external/sbd": {"sbd_device"},
	"fence_sbd":    {"devices"},
	"fence_scsi":   {"devices"},
	"fence_mpath":  {"devices"},
}

// Parse returns the storage parameters of all resources, however they are grouped.
func Parse(document io.Reader) ([]Parameter, error) {
	parameters := []Parameter{}
	decoder := xml.NewDecoder(document)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return parameters, nil
		}
		if err != nil {
			return nil, errMalformed
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "primitive" && start.Name.Local != "template" {
			continue
		}
		var resource struct {
			Type     string `xml:"type,attr"`
			Template string `xml:"template,attr"`
			Pairs    []struct {
				Name  string `xml:"name,attr"`
				Value string `xml:"value,attr"`
			} `xml:"instance_attributes>nvpair"`
		}
		if decoder.DecodeElement(&resource, &start) != nil {
			return nil, errMalformed
		}
		if resource.Template != "" {
			resource.Type = "Filesystem" // its type stands elsewhere; only Filesystem takes a directory
		}
		for _, pair := range resource.Pairs {
			if slices.Contains(storageParameters[resource.Type], pair.Name) {
				parameters = append(parameters, Parameter{resource.Type, pair.Name, strings.TrimSpace(pair.Value)})
			}
		}
	}
}

// The decoder's own message may quote the document, secrets included.
var errMalformed = errors.New("not well-formed XML")
