# A running SAP ASE host, and a change to it with two mistakes. docs/guides/terraform.md checks it.

provider "azurerm" {
  features {}
  resource_provider_registrations = "none"
}

locals {
  group  = "ecp-rg"
  region = "westeurope"
}

resource "azurerm_network_interface" "db" {
  name                           = "ecp-db-nic"
  location                       = local.region
  resource_group_name            = local.group
  accelerated_networking_enabled = true
  ip_configuration {
    name                          = "one"
    private_ip_address_allocation = "Dynamic"
    subnet_id                     = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/ecp-rg/providers/Microsoft.Network/virtualNetworks/sap/subnets/db"
  }
}

resource "azurerm_linux_virtual_machine" "db" {
  name                            = "ecp-db"
  location                        = local.region
  resource_group_name             = local.group
  size                            = "Standard_E32ds_v5" # was Standard_E8ds_v5
  zone                            = "1"
  admin_username                  = "azureadm"
  admin_password                  = "Planted-Secret-0001"
  disable_password_authentication = false
  network_interface_ids           = [azurerm_network_interface.db.id]
  tags                            = { database = "ASE" }
  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Premium_LRS"
    disk_size_gb         = 64
  }
  source_image_reference {
    publisher = "SUSE"
    offer     = "sles-sap-15-sp5"
    sku       = "gen2"
    version   = "latest"
  }
}

resource "azurerm_managed_disk" "data" {
  count                = 3 # was 2
  name                 = "ecp-db-sapdata${count.index}"
  location             = local.region
  resource_group_name  = local.group
  zone                 = "1"
  storage_account_type = "Premium_LRS"
  create_option        = "Empty"
  disk_size_gb         = 1024
}

resource "azurerm_virtual_machine_data_disk_attachment" "data" {
  count              = 3
  managed_disk_id    = azurerm_managed_disk.data[count.index].id
  virtual_machine_id = azurerm_linux_virtual_machine.db.id
  lun                = count.index
  caching            = "ReadOnly"
}

resource "azurerm_managed_disk" "log" {
  name                 = "ecp-db-saplog-v2" # was ecp-db-saplog
  location             = local.region
  resource_group_name  = local.group
  zone                 = "1"
  storage_account_type = "PremiumV2_LRS" # was Premium_LRS
  create_option        = "Empty"
  disk_size_gb         = 256
  disk_iops_read_write = 5000
  disk_mbps_read_write = 200
}

resource "azurerm_virtual_machine_data_disk_attachment" "log" {
  managed_disk_id    = azurerm_managed_disk.log.id
  virtual_machine_id = azurerm_linux_virtual_machine.db.id
  lun                = 10
  caching            = "ReadOnly" # was None
}
