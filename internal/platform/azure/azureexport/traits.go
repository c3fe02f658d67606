package azureexport

import (
	"slices"
	"strings"

	"sapwood/internal/model/stack"
	"sapwood/internal/platform/azure/azurevm"
)

// diskTraits reads a disk's own resource, or its entry in a VM. Azure leaves out a setting that was never on.
func diskTraits(o object) azurevm.Trait {
	creation := o.child("creationdata")
	gallery := creation.child("galleryimagereference").text("id", "sharedgalleryimageid", "communitygalleryimageid") != "" ||
		strings.Contains(strings.ToLower(creation.child("imagereference").text("id")), "galleries/")
	bursting, _ := o.truth("burstingenabled")
	encrypted, _ := o.child("encryptionsettingscollection").truth("enabled")
	encryptedByVM, _ := o.child("encryptionsettings").truth("enabled")
	encryption := o.child("encryption").text("type")
	keySet := o.child("encryption").text("diskencryptionsetid") + o.child("manageddisk").child("diskencryptionset").text("id")
	policy := o.text("networkaccesspolicy")
	closed := strings.EqualFold(policy, "DenyAll") || strings.EqualFold(policy, "AllowPrivate") || strings.EqualFold(o.text("publicnetworkaccess"), "Disabled")
	return azurevm.Described.If(creation.text("createoption") != "" && encryption != "") | azurevm.Closed.If(closed) |
		azurevm.CustomerKey.If(keySet != "" || strings.Contains(strings.ToLower(encryption), "customerkey")) |
		azurevm.Bursting.If(bursting) | azurevm.GuestEncrypted.If(encrypted || encryptedByVM) |
		azurevm.DoubleEncrypted.If(strings.EqualFold(encryption, "EncryptionAtRestWithPlatformAndCustomerKeys")) |
		azurevm.FromGallery.If(gallery) | azurevm.FromImage.If(o.has("lun") && strings.EqualFold(o.text("createoption"), "FromImage"))
}

// extensionTraits reads a VM's extensions, of which a list of VMs gives only the IDs.
func extensionTraits(o object) (traits azurevm.Trait) {
	for _, extension := range slices.Concat(o.children("resources"), o.children("extensions"), o.child("instanceview").children("extensions")) {
		names := strings.ToLower(ParseID(extension.text("id")).Name + " " + extension.text("name") + " " + extension.text("publisher") + " " +
			extension.text("typepropertiestype", "virtualmachineextensiontype") + " " + extension.child("properties").text("type"))
		traits |= azurevm.GuestEncrypted.If(strings.Contains(names, "azurediskencryption")) | azurevm.Replicated.If(strings.Contains(names, "siterecovery"))
	}
	return traits
}

// keeperOf names the software that attaches a disk only while it needs it.
func keeperOf(name string, tags []stack.Tag) string {
	if strings.HasPrefix(name, "kubernetes-dynamic-pvc-") || slices.ContainsFunc(tags, func(tag stack.Tag) bool {
		key := strings.ToLower(tag.Key)
		return strings.HasPrefix(key, "kubernetes.io") || strings.HasPrefix(key, "k8s-azure-")
	}) {
		return "Kubernetes"
	}
	if slices.ContainsFunc(tags, func(tag stack.Tag) bool { return strings.HasPrefix(strings.ToLower(tag.Key), "citrix") }) {
		return "Citrix"
	}
	return ""
}
