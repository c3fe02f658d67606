// Package cib finds the storage that a Pacemaker configuration names.
package cib

import (
	"cmp"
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

// resource is a primitive, or a template from which primitives take their type.
type resource struct {
	ID       string `xml:"id,attr"`
	Type     string `xml:"type,attr"`
	Template string `xml:"template,attr"`
	Pairs    []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"instance_attributes>nvpair"`
}

// Parse returns the storage parameters of all resources, however they are grouped.
func Parse(document io.Reader) ([]Parameter, error) {
	resources, err := readResources(xml.NewDecoder(document))
	if err != nil {
		return nil, err
	}
	types := map[string]string{}
	for _, found := range resources {
		types[found.ID] = found.Type
	}
	parameters := []Parameter{}
	for _, found := range resources {
		agent := cmp.Or(found.Type, types[found.Template])
		for _, pair := range found.Pairs {
			if slices.Contains(storageParameters[agent], pair.Name) {
				parameters = append(parameters, Parameter{agent, pair.Name, strings.TrimSpace(pair.Value)})
			}
		}
	}
	return parameters, nil
}

func readResources(decoder *xml.Decoder) ([]resource, error) {
	var resources []resource
	for empty := true; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && !empty {
			return resources, nil
		}
		if err != nil {
			return nil, errMalformed
		}
		start, isElement := token.(xml.StartElement)
		empty = empty && !isElement
		if start.Name.Local == "primitive" || start.Name.Local == "template" {
			var found resource
			if decoder.DecodeElement(&found, &start) != nil {
				return nil, errMalformed
			}
			resources = append(resources, found)
		}
	}
}

// The decoder's own message may quote the document, secrets included.
var errMalformed = errors.New("it is not well-formed XML")
