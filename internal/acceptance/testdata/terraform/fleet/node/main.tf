variable "name" {}
variable "log_id" {}

output "id" {
  value = azurerm_linux_virtual_machine.this.id
}

resource "azurerm_network_interface" "this" {
  name                = "${var.name}-nic"
  location            = "westeurope"
  resource_group_name = "fleet"
  ip_configuration {
    name                          = "one"
    private_ip_address_allocation = "Dynamic"
  }
}

resource "azurerm_linux_virtual_machine" "this" {
  name                            = var.name
  location                        = "westeurope"
  resource_group_name             = "fleet"
  size                            = "Standard_M64s"
  admin_username                  = "azureadm"
  admin_password                  = "Planted-Secret-0002"
  disable_password_authentication = false
  network_interface_ids           = [azurerm_network_interface.this.id]
  tags                            = { note = "Planted-Secret-0003" }
  os_disk {
    caching              = "None"
    storage_account_type = "Premium_LRS"
  }
  source_image_reference {
    publisher = "SUSE"
    offer     = "sles-sap-15-sp5"
    sku       = "gen2"
    version   = "latest"
  }
}

resource "azurerm_virtual_machine_data_disk_attachment" "log" {
  managed_disk_id    = var.log_id
  virtual_machine_id = azurerm_linux_virtual_machine.this.id
  lun                = 0
  caching            = "None"
}
