# What the provider plans and Azure refuses, on the legacy VM.
locals {
  disks = {
    large = { lun = 1, type = "Premium_LRS", gib = 4096, caching = "ReadOnly" }
    zoned = { lun = 2, type = "Premium_LRS", gib = 128, zone = "2" }
    ultra = { lun = 3, type = "UltraSSD_LRS", gib = 128, iops = 1000, mbps = 100 }
    eager = { lun = 4, type = "PremiumV2_LRS", gib = 10, iops = 9000, mbps = 2000 }
    quick = { lun = 5, type = "Premium_LRS", gib = 128, accelerated = true }
    tiers = { lun = 6, type = "Premium_LRS", gib = 1024, tier = "P10" }
    sound = { lun = 7, type = "PremiumV2_LRS", gib = 128, iops = 4000, mbps = 1000 }
    twice = { lun = 7, type = "Premium_LRS", gib = 128 }
  }
}

resource "azurerm_virtual_machine" "old" {
  name                  = "db2-old"
  location              = "West Europe"
  resource_group_name   = "faults"
  vm_size               = "Standard_E16s_v5"
  zones                 = ["1"]
  network_interface_ids = []
  storage_os_disk {
    name              = "os"
    create_option     = "FromImage"
    caching           = "ReadWrite"
    managed_disk_type = "Premium_LRS"
  }
  storage_data_disk {
    name              = "db2-log_dir"
    create_option     = "Empty"
    lun               = 0
    caching           = "ReadWrite"
    managed_disk_type = "Standard_LRS"
    disk_size_gb      = 128
  }
}

resource "azurerm_managed_disk" "each" {
  for_each             = local.disks
  name                 = each.key
  location             = "westeurope"
  resource_group_name  = "faults"
  create_option        = "Empty"
  storage_account_type = each.value.type
  disk_size_gb         = each.value.gib
  zone                 = try(each.value.zone, "1")
  tier                 = try(each.value.tier, null)
  disk_iops_read_write = try(each.value.iops, null)
  disk_mbps_read_write = try(each.value.mbps, null)
}

resource "azurerm_virtual_machine_data_disk_attachment" "each" {
  for_each                  = local.disks
  managed_disk_id           = azurerm_managed_disk.each[each.key].id
  virtual_machine_id        = azurerm_virtual_machine.old.id
  lun                       = each.value.lun
  caching                   = try(each.value.caching, "None")
  write_accelerator_enabled = try(each.value.accelerated, false)
}
