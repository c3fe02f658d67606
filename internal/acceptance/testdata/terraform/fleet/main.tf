# VMs from a module with for_each, and disks that reach them through outputs and variables.
locals {
  nodes = toset(["hana-a", "hana-b"])
  # Nothing in a plan shows what this holds.
  spread = [{ vm = "hana-b", name = "hana-b-backup" }, { vm = "hana-a", name = "spare" }, { vm = "hana-a", name = "hana-a-backup" }]
}

module "node" {
  source   = "./node"
  for_each = local.nodes
  name     = each.key
  log_id   = azurerm_managed_disk.log[each.key].id
}

resource "azurerm_managed_disk" "log" {
  for_each             = local.nodes
  name                 = "hanalog-of-${substr(each.key, 5, 1)}"
  location             = "westeurope"
  resource_group_name  = "fleet"
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 512
}

resource "azurerm_managed_disk" "shared" {
  for_each             = local.nodes
  name                 = "hanashared-of-${substr(each.key, 5, 1)}"
  location             = "westeurope"
  resource_group_name  = "fleet"
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 512
}

resource "azurerm_virtual_machine_data_disk_attachment" "shared" {
  for_each           = azurerm_managed_disk.shared
  managed_disk_id    = each.value.id
  virtual_machine_id = module.node[each.key].id
  lun                = 1
  caching            = "ReadOnly"
}

resource "azurerm_managed_disk" "spread" {
  count                = 3
  name                 = local.spread[count.index].name
  location             = "westeurope"
  resource_group_name  = "fleet"
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 128
}

resource "azurerm_virtual_machine_data_disk_attachment" "spread" {
  count              = 3
  managed_disk_id    = azurerm_managed_disk.spread[count.index].id
  virtual_machine_id = module.node[local.spread[count.index].vm].id
  lun                = 5 + count.index
  caching            = "None"
}
