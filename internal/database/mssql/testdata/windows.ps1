# Stand-ins for the cmdlets of Windows. Each change is added to $calls, and fails if it is $fail.
function Reset-Machine {
    $global:DONE, $global:fail, $global:calls, $global:lost, $global:stuck = '', '', @(), '', ''
    $env:COMPUTERNAME, $env:ProgramData = 'DB1', (New-Item -ItemType Directory ([guid]::NewGuid())).FullName
    $global:services = foreach ($name in 'MSSQLSERVER', 'SQLSERVERAGENT', 'MSSQL$BWP', 'SQLAgent$BWP', 'MSSQLFDLauncher', 'MySQL80', 'MSSQL$OLD') {
        [pscustomobject]@{ Name = $name; Status = $name -eq 'MSSQL$OLD' ? 'Stopped' : 'Running'; StartType = 'Manual' }
    }
    $global:paths, $global:health, $global:otherNode, $global:roleOwner = ('C:\', 'F:\', 'F:\log 1\'), 'Healthy', 'Up', 'DB2'
}
function Add-Cluster($StartType = 'Automatic') { $global:services += [pscustomobject]@{ Name = 'ClusSvc'; StartType = $StartType } }
function Add-Call($Call) {
    $global:calls += $Call
    if ($Call -eq $fail) { Write-Error "$Call failed" }
}
function Get-Service {
    [CmdletBinding()] param($Name)
    $found = $services | Where-Object Name -like $Name
    if (-not $found -and -not $Name.Contains('*')) { Write-Error "no service $Name" }
    $found | ForEach-Object { $_.PSObject.Copy() }
}
function Stop-Service {
    param([Parameter(ValueFromPipeline)]$InputObject, [switch]$Force)
    process {
        if ($InputObject.Status -eq 'Stopped') { return }
        Add-Call "stop $($InputObject.Name)"
        if ($InputObject.Name -ne $stuck) { ($services | Where-Object Name -eq $InputObject.Name).Status = 'Stopped' }
    }
}
function Start-Service {
    param([Parameter(ValueFromPipeline)]$InputObject)
    process { Add-Call "start $($InputObject.Name)" }
}
function Get-Partition {
    [pscustomobject]@{ AccessPaths = $null }
    $paths | ForEach-Object { [pscustomobject]@{ AccessPaths = $_, "\\?\Volume{$([guid]::NewGuid())}\" } }
}
function Get-VirtualDisk { [pscustomobject]@{ HealthStatus = $health } }
function Get-ClusterGroup {
    [pscustomobject]@{ OwnerNode = @{ Name = 'db1' }; IsCoreGroup = $true; State = 'Online' }
    [pscustomobject]@{ OwnerNode = @{ Name = $roleOwner }; IsCoreGroup = $false; State = 'Online' }
}
function Get-ClusterNode { [pscustomobject]@{ Name = 'db1'; State = 'Up' }, [pscustomobject]@{ Name = 'db2'; State = $otherNode } }
function Suspend-ClusterNode { [CmdletBinding()] param($Name, [switch]$Drain, [switch]$Wait) Add-Call "pause $Name" }
function Resume-ClusterNode { [CmdletBinding()] param($Name, $Failback) Add-Call "resume $Name" }

# Restart-Machine stands for the platform's steps. The shell's variables do not outlast it.
function Restart-Machine {
    Add-Call 'restart'
    $global:paths = $paths -ne $lost
    Remove-Variable -Scope Global -Name drives, running, sql, isNode, service -ErrorAction SilentlyContinue
}
