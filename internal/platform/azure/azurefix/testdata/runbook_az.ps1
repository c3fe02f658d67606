# Stands in for the Az module, and runs a runbook's scripts with failures on the way. It prints each change.
param($Folder, $State, $Ticket)
$global:azure = Get-Content -Raw $State | ConvertFrom-Json -AsHashtable
function Change($verb, $text) {
    if ($verb -eq $global:fail -and $global:spare-- -le 0) { throw $verb }
    Write-Host "azure $verb $text".Trim()
}
function Set-AzContext($Subscription) {}
function Get-AzVM($ResourceGroupName, $Name, [switch]$Status) {
    $(if ($Status) { $azure.vm.instanceView } else { $azure.vm }) | ConvertTo-Json -Depth 5 | ConvertFrom-Json
}
function Get-AzDisk($ResourceGroupName) { $azure.disks }
function New-AzDiskConfig {}
function New-AzDisk($ResourceGroupName, $DiskName, $Disk) { Change create; $azure.disks += @{ name = $DiskName } }
function Add-AzVMDataDisk($VM, $Name, $ManagedDiskId, $CreateOption, $Lun, $Caching, [switch]$WriteAccelerator) {
    $VM.storageProfile.dataDisks += @{ name = $Name; lun = $Lun }
    $VM
}
function Remove-AzVMDataDisk($VM, $DataDiskNames) {
    $VM.storageProfile.dataDisks = @($VM.storageProfile.dataDisks | Where-Object name -ne $DataDiskNames)
    $VM
}
function Update-AzVM($ResourceGroupName, $VM) {
    Change update "$($VM.storageProfile.dataDisks.lun)"
    $azure.vm.storageProfile.dataDisks = $VM.storageProfile.dataDisks
}
function Stop-AzVM { Change stop; $azure.vm.instanceView.statuses[0].code = 'PowerState/deallocated' }
function Start-AzVM { Change start; $azure.vm.instanceView.statuses[0].code = 'PowerState/running' }

function Take($script, $ticket, $fail, $spare) {
    $global:fail, $global:spare = $fail, [int]$spare
    try { $null = & "$Folder/$script" $ticket } catch { Write-Host "failed $_" }
}
Take db-workstation.ps1 '' update
Take db-workstation.ps1 '' update 1
Take db-workstation.ps1
Take db-workstation.ps1 $Ticket start
Take db-back-workstation.ps1
$azure.vm.vmId = 'id-2'
Take db-back-workstation.ps1
