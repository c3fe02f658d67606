package rules

// Source is the authority behind a rule.
type Source struct{ Name, URL string }

func microsoft(title, page string) Source {
	return Source{"Microsoft, " + title, "https://learn.microsoft.com/azure/" + page}
}

func sapNote(number string) Source {
	return Source{"SAP note " + number, "https://me.sap.com/notes/" + number}
}

func suseKB(id string) Source {
	return Source{"SUSE KB " + id, "https://www.suse.com/support/kb/doc/?id=" + id}
}

func manual(page, section string) Source {
	return Source{page + "(" + section + ")", "https://man7.org/linux/man-pages/man" + section + "/" + page + "." + section + ".html"}
}

var (
	storageGuide     = microsoft("storage types for SAP", "sap/workloads/planning-guide-storage")
	databaseGuide    = microsoft("DBMS deployment for SAP", "sap/workloads/dbms-guide-general")
	aseGuide         = microsoft("SAP ASE on Azure", "sap/workloads/dbms-guide-sapase")
	oracleGuide      = microsoft("Oracle for SAP on Azure", "sap/workloads/dbms-guide-oracle")
	hanaGuide        = microsoft("HANA storage configurations", "sap/workloads/hana-vm-operations-storage")
	hanaPremiumGuide = microsoft("HANA on Premium SSD", "sap/workloads/hana-vm-premium-ssd-v1")
	cachingGuide     = microsoft("premium storage performance", "virtual-machines/premium-storage-performance")
	limitsGuide      = microsoft("VM and disk performance", "virtual-machines/disks-performance")
	disksGuide       = microsoft("managed disks", "virtual-machines/managed-disks-overview")
	acceleratorGuide = microsoft("Write Accelerator", "virtual-machines/how-to-enable-write-accelerator")
	networkGuide     = microsoft("accelerated networking", "virtual-network/accelerated-networking-how-it-works")
	nvmeGuide        = microsoft("NVMe on Linux", "virtual-machines/nvme-linux")
	attachGuide      = microsoft("attach a disk to a Linux VM", "virtual-machines/linux/add-disk")
	fieldLayout      = Source{"it-implementor.co.uk, ASE disk layout on Azure", "https://www.it-implementor.co.uk"}
	suseBarriers     = suseKB("000020240")
	healthChecks     = Source{"SAP's HANA OS checks", "https://github.com/SAP/arp142-hana"}
	qualityCheck     = Source{"Microsoft's SAP configuration checks", "https://github.com/Azure/sap-automation-qa"}
	saptune          = Source{"SUSE's saptune", "https://github.com/SUSE/saptune"}
)
