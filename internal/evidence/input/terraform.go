package input

import (
	"errors"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/terraform"
	"sapwood/internal/model/stack"
)

// ProviderReader finds one platform's machines in a plan or a state of Terraform.
type ProviderReader func(*terraform.Document) ([]collect.Facts, error)

// Terraform is the one format for all platforms, since a document may hold several.
func Terraform(providers []ProviderReader) Format {
	return Format{Name: "Terraform", Shape: Document, Alone: true, Read: func(text []byte, options collect.Options) (all []collect.Facts, _ bool, _ error) {
		document, err := terraform.Parse(text)
		if err != nil {
			return nil, !errors.Is(err, terraform.ErrForeign), err
		}
		source := stack.Source{Kind: "Terraform state", Collected: document.Made}
		if document.IsPlan {
			source.Kind = "Terraform plan"
		}
		for _, read := range providers {
			found, err := read(document)
			if err != nil {
				return nil, true, err
			}
			for _, facts := range found {
				facts.View, facts.Source, facts.DiskRoles = collect.Outside, source, options.DiskRoles
				all = append(all, facts)
			}
		}
		return all, true, nil
	}}
}
