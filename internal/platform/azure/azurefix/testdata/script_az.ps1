# Stands in for the Az module, runs the script twice on the state of script_az.py, and prints each change.
param($Script, $State)
$errors = $null
$null = [System.Management.Automation.Language.Parser]::ParseFile($Script, [ref]$null, [ref]$errors)
if ($errors) { throw "$errors" }

$global:azure = Get-Content -Raw $State | ConvertFrom-Json -AsHashtable
function Find($name) { $azure.disks | Where-Object { $_.name -eq $name } }
function Set-AzContext($Subscription) {}
function Get-AzVM($ResourceGroupName, $Name, [switch]$Status) {
    if ($Status) { return $azure.vm.instanceView | ConvertTo-Json -Depth 5 | ConvertFrom-Json }
    $azure.vm | ConvertTo-Json -Depth 5 | ConvertFrom-Json
}
function Get-AzDisk($ResourceGroupName, $DiskName) {
    $azure.disks | Where-Object { -not $DiskName -or $_.name -eq $DiskName } | ForEach-Object { $_ | ConvertTo-Json | ConvertFrom-Json }
}
function New-AzDiskConfig { "$args" }
function New-AzDisk($ResourceGroupName, $DiskName, $Disk) {
    Write-Host "create $DiskName"
    $null = $Disk -match 'SkuName (\S+)'; $sku = $Matches[1]
    $null = $Disk -match 'DiskSizeGB (\d+)'
    $azure.disks += @{ name = $DiskName; sku = @{ name = $sku }; diskSizeGB = [int]$Matches[1] }
    Get-AzDisk -DiskName $DiskName
}
function New-AzDiskUpdateConfig($DiskSizeGB, $Tier, $DiskIOPSReadWrite, $DiskMBpsReadWrite) {
    if ($Tier -eq 'P40') { return @{ tier = 'P40'; diskIOPSReadWrite = 7500; diskMBpsReadWrite = 250 } }
    if ($DiskSizeGB) { return @{ diskSizeGB = $DiskSizeGB } }
    @{ diskIOPSReadWrite = $DiskIOPSReadWrite; diskMBpsReadWrite = $DiskMBpsReadWrite }
}
function Update-AzDisk($ResourceGroupName, $DiskName, $DiskUpdate) {
    Write-Host "update $DiskName $($DiskUpdate.Values | Sort-Object)"
    foreach ($key in $DiskUpdate.Keys) { (Find $DiskName)[$key] = $DiskUpdate[$key] }
}
function Add-AzVMDataDisk($VM, $Name, $ManagedDiskId, $CreateOption, $Lun, $Caching, [switch]$WriteAccelerator, $DeleteOption) {
    Write-Host "attach $Name $Lun $Caching $WriteAccelerator $DeleteOption".Trim()
    $VM.storageProfile.dataDisks += @{ name = $Name; lun = $Lun }
    $VM
}
function Remove-AzVMDataDisk($VM, $DataDiskNames) {
    Write-Host "detach $DataDiskNames"
    $VM.storageProfile.dataDisks = @($VM.storageProfile.dataDisks | Where-Object name -ne $DataDiskNames)
    $VM
}
function Update-AzVM($ResourceGroupName, $VM) { $azure.vm.storageProfile.dataDisks = $VM.storageProfile.dataDisks }

Set-Location (Split-Path $State)
$null = & $Script
Write-Host 'again'
$null = & $Script
