package mssql

import (
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

// services stops and starts every instance of a host, since an export names none.
// Only what ran is started again: a passive node's instance is the cluster's to start.
type services struct{}

// The default instance has the first name of each pair, and a named one the second.
const (
	engines = `'^MSSQL(SERVER$|\$)'`
	agents  = `'^SQL(SERVERAGENT$|Agent\$)'`
)

var noted = fix.NoteFile("sql-services")

func (services) Precautions() string {
	return "Fail over an Always On group in SQL Server, not in the cluster's manager. " +
		"If tempdb lies on the temp disk, see that its folder is made again at boot, or SQL Server will not start."
}

var findServices = fix.Script("$sql = Get-Service -Name '*SQL*'")

func (services) Note() []fix.Action {
	return []fix.Action{
		findServices,
		fix.RefuseIf("-not ($sql | Where-Object Name -match "+engines+")", "This machine has no instance of SQL Server."),
		fix.Script("$running = @($sql | Where-Object Status -eq 'Running' | ForEach-Object Name)"),
		fix.Script("Set-Content -LiteralPath " + noted + " -Value ($running -join ',')"),
	}
}

// Stop's -Force takes along the services that depend on an instance. It kills nothing.
func (services) Stop(system fix.System) []fix.Action {
	return unlessLinux(system, findServices,
		fix.Script("$sql | Where-Object Name -match "+agents+" | Stop-Service"),
		fix.Script("$sql | Where-Object Name -match "+engines+" | Stop-Service -Force"),
		findServices,
		fix.RefuseIf("$sql | Where-Object Name -match "+engines+" | Where-Object Status -ne 'Stopped'", "An instance has not stopped."))
}

func (services) Start(system fix.System) []fix.Action {
	return unlessLinux(system,
		fix.Script("$ran = (Get-Content -LiteralPath "+noted+") -split ','"),
		fix.Script("$sql = Get-Service -Name '*SQL*' | Where-Object Name -in $ran"),
		fix.Script("$sql | Where-Object Name -match "+engines+" | Start-Service"),
		fix.Script("$sql | Where-Object Name -match "+agents+" | Start-Service"))
}

// unlessLinux leaves SQL Server on Linux, which SAP does not support, to a person.
func unlessLinux(system fix.System, actions ...fix.Action) []fix.Action {
	if system.Host.OS.Family == stack.Linux {
		return nil
	}
	return actions
}
