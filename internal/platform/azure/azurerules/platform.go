// Package azurerules judges a VM and its managed disks, and gives the general rules Microsoft's guidance.
package azurerules

import (
	"slices"

	"sapwood/internal/judge/rules"
	"sapwood/internal/platform/azure/azureterraform"
	"sapwood/internal/platform/azure/azurevm"
)

// Platform is Azure for the rules.
var Platform = rules.Platform{
	Hosts: azurevm.Is,
	Rules: rules.Only(azurevm.Is, slices.Concat(
		[]rules.Rule{diskType, diskCaching, osDiskCaching, writeAccelerator, acceleratedNetworking, vmLimit, vmSupport, vmRetiring, hanaDiskType, hanaPerformance, terraformAccepted},
		rules.WithMounts(tempDisk), rules.WithTuning(osSupport, nvmeTimeout, nvmeReadiness, periodicTrim))...),
	Adjust:      adjustNeed,
	Settings:    storvscSettings,
	OnNetApp:    onNetAppFiles,
	Disks:       managedDisks{},
	Edits:       azureterraform.Edits,
	FragileLink: fragileLink,
	JudgeShare:  judgeShare,
}

var (
	storageGuide     = rules.Microsoft("storage types for SAP", "sap/workloads/planning-guide-storage")
	limitsGuide      = rules.Microsoft("VM and disk performance", "virtual-machines/disks-performance")
	acceleratorGuide = rules.Microsoft("Write Accelerator", "virtual-machines/how-to-enable-write-accelerator")
	sqlServerGuide   = rules.Microsoft("SQL Server for SAP on Azure", "sap/workloads/dbms-guide-sqlserver")
	networkGuide     = rules.Microsoft("accelerated networking", "virtual-network/accelerated-networking-how-it-works")
)
