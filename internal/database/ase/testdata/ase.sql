-- A sound ASE server AS1 with pages of 16 KiB. All figures are made up.
create table globals (servername, host, page_bytes, version, hadr_mode);
insert into globals values ('AS1', 'dbhost', 16384, 'Adaptive Server Enterprise/16.0 SP03 PL08/EBF 29247 SMP/P/x86_64/SLES 11.1', -1);

create table sysdevices (vdevno, name, phyname, low, high, cntrltype, status, status2);
insert into sysdevices values
  (0, 'master', '/sybase/AS1/sybsystem/master.dat', 0, 204799, 0, 16387, 0),
  (1, 'AS1_data_001', '/sybase/AS1/sapdata_1/AS1_data_001.dat', 0, 104857599, 0, 2, 1),
  (2, 'AS1_log_001', '/sybase/AS1/saplog_1/AS1_log_001.dat', 0, 20971519, 0, 2, 1),
  (3, 'saptempdb_data_001', '/sybase/AS1/saptemp/saptempdb_data_001.dat', 0, 4194303, 0, 2, 0),
  (0, 'tapedump1', '/dev/nst0', 0, 20000, 2, 16, 0);

create table sysdatabases (dbid, name, status, status2, status3);
insert into sysdatabases values (1, 'master', 0, -32768, 0), (2, 'tempdb', 12, -32768, 0), (4, 'AS1', 0, 1, 0), (5, 'saptempdb', 12, -32768, 256);

-- The log has two fragments of 16 GiB, with a hole of 8 GiB between them.
create table sysusages (dbid, segmap, lstart, size, vdevno);
insert into sysusages values
  (1, 7, 0, 12800, 0), (2, 7, 0, 1536, 0), (5, 7, 0, 524288, 3),
  (4, 3, 0, 13107200, 1), (4, 4, 13107200, 1048576, 2), (4, 0, 14155776, 524288, -4), (4, 4, 14680064, 1048576, 2);

create table sysconfigures (config, name, parent);
create table syscurconfigs (config, value);
insert into sysconfigures values (3, 'Disk I/O', 0), (150, 'allow sql server async i/o', 3), (151, 'disk i/o structures', 3),
  (152, 'max async i/os per engine', 3), (153, 'max memory', 4), (154, 'HADR mode', 5), (155, 'default data cache', 19);
insert into syscurconfigs values (3, 0), (150, 1), (151, 8192), (152, 8192), (153, 50000000), (154, -1), (155, 7);

create table monIOQueue (LogicalName, IOType, IOs, IOTime);
insert into monIOQueue values ('AS1_data_001', 'User Data', 2000000, 7000000), ('AS1_data_001', 'System', 0, 0),
  ('AS1_log_001', 'User Log', 900000, 1800000), ('master', 'System', 12, 900);

create table AS1_syssegments (segment, name);
insert into AS1_syssegments values (0, 'system'), (1, 'default'), (2, 'logsegment');
create table AS1_systhresholds (segment, proc_name);
insert into AS1_systhresholds values (2, 'sp_thresholdaction');

create table AS1_sysusers (uid, name);
insert into AS1_sysusers values (1, 'dbo'), (3, 'SAPSR3'), (4, 'SAPBW1');
create table AS1_sysobjects (id, name, uid, type, loginame);
create table AS1_syspartitions (id, indid, partitionid);
create table AS1_systabstats (id, indid, partitionid, rowcnt);

-- A row in "made" makes a table with its partitions, the first of them empty, and an index without rows.
create table numbers as with recursive n(i) as (select 1 union all select i + 1 from n where i < 2000) select i from n;
create table made (id, name, uid, indid, partitions, empty);
create trigger make after insert on made begin
  insert into AS1_sysobjects values (new.id, new.name, new.uid, 'U', 'sapsa');
  insert into AS1_syspartitions select new.id, new.indid, i from numbers where i <= new.partitions;
  insert into AS1_systabstats select new.id, new.indid, i, case when i <= new.empty then 0.0 else 500.0 end from numbers where i <= new.partitions;
  insert into AS1_syspartitions values (new.id, 2, 9000);
  insert into AS1_systabstats values (new.id, 2, 9000, 0.0);
end;
insert into made values (100, '/BIC/FSALES', 3, 0, 30, 1);
