package azure

import (
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/parse/outline"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azureexport"
	"sapwood/internal/platform/azure/azurevm"
)

// metadataInArchive passes the archive's copy of the metadata through the live probe's allow-list.
var metadataInArchive = collect.Extract{
	Files:    `/sys/module/hv_storvsc/parameters/\w+`,
	Commands: `instance_metadata\.json|azuremetadata.*`, Supportconfig: `public_cloud/metadata`, UnmarkedProgram: "azuremetadata",
	Answer: func(copies collect.Copies, evidence *probe.Evidence) {
		for _, document := range archivedMetadata(copies) {
			text, err := metadataService.Scrub(document)
			if err == nil {
				evidence.Put(MetadataProbe, metadataService.Argument, probe.Reply{Text: text})
				return
			}
			evidence.Put(MetadataProbe, metadataService.Argument, probe.Reply{Err: &probe.Error{
				Failure: probe.Failed, Detail: "the archive's copy of its answer is unusable: " + err.Error(),
			}})
		}
	},
	// The copy shows tags, the image and the generation, which the live probe leaves out.
	Amend: func(copies collect.Copies, host *stack.Host) {
		for _, document := range archivedMetadata(copies) {
			if export, err := azureexport.Parse(document); err == nil && len(export.VMs) == 1 && azurevm.Is(host) {
				host.VM.Image = export.VMs[0].Image
				host.VM.Tags, azurevm.Of(host.VM).ExportedGeneration = export.VMs[0].Tags, export.VMs[0].Generation
				return
			}
		}
	},
}

func archivedMetadata(copies collect.Copies) [][]byte {
	documents := outline.JSON(copies.Output("azuremetadata"))
	if text, ok := copies.Commands["instance_metadata.json"]; ok {
		documents = append(documents, []byte(text))
	}
	return documents
}
