package rules

// Source is the authority behind a rule.
type Source struct{ Name, URL string }

// Microsoft cites a page of Azure's documentation.
func Microsoft(title, page string) Source {
	return Source{"Microsoft, " + title, "https://learn.microsoft.com/azure/" + page}
}

// SAPNote cites a note by its number.
func SAPNote(number string) Source {
	return Source{"SAP note " + number, "https://me.sap.com/notes/" + number}
}

// SUSEKB cites an article of SUSE's knowledge base.
func SUSEKB(id string) Source {
	return Source{"SUSE KB " + id, "https://www.suse.com/support/kb/doc/?id=" + id}
}

// ManPage cites a page of Linux's manual.
func ManPage(page, section string) Source {
	return Source{page + "(" + section + ")", "https://man7.org/linux/man-pages/man" + section + "/" + page + "." + section + ".html"}
}

// The sources that several packages cite.
var (
	DatabaseGuide    = Microsoft("DBMS deployment for SAP", "sap/workloads/dbms-guide-general")
	ASEGuide         = Microsoft("SAP ASE on Azure", "sap/workloads/dbms-guide-sapase")
	OracleGuide      = Microsoft("Oracle for SAP on Azure", "sap/workloads/dbms-guide-oracle")
	Db2Guide         = Microsoft("Db2 for SAP on Azure", "sap/workloads/dbms-guide-ibm")
	MaxDBGuide       = Microsoft("MaxDB on Azure", "sap/workloads/dbms-guide-maxdb")
	HANAGuide        = Microsoft("HANA storage configurations", "sap/workloads/hana-vm-operations-storage")
	HANAPremiumGuide = Microsoft("HANA on Premium SSD", "sap/workloads/hana-vm-premium-ssd-v1")
	CachingGuide     = Microsoft("premium storage performance", "virtual-machines/premium-storage-performance")
	DisksGuide       = Microsoft("managed disks", "virtual-machines/managed-disks-overview")
	NVMeGuide        = Microsoft("NVMe on Linux", "virtual-machines/nvme-linux")
	attachGuide      = Microsoft("attach a disk to a Linux VM", "virtual-machines/linux/add-disk")
	FieldLayout      = Source{"it-implementor.co.uk, ASE disk layout on Azure", "https://www.it-implementor.co.uk"}
	suseBarriers     = SUSEKB("000020240")
	HealthChecks     = Source{"SAP's HANA OS checks", "https://github.com/SAP/arp142-hana"}
	QualityCheck     = Source{"Microsoft's SAP configuration checks", "https://github.com/Azure/sap-automation-qa"}
	Saptune          = Source{"SUSE's saptune", "https://github.com/SUSE/saptune"}
)
