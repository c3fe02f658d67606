-- A sound database of the HANA system HN1, with 256 GiB of memory. All figures are made up.
create table dummy (dummy);
insert into dummy values ('X');
create table m_database (system_id, database_name, host, version);
insert into m_database values ('HN1', 'HN1', 'dbhost', '2.00.089.00');
create table m_databases (database_name, active_status);
insert into m_databases values ('HN1', 'YES');
create table m_host_resource_utilization (host, free_physical_memory, used_physical_memory);
insert into m_host_resource_utilization values ('dbhost', 56 << 30, 200 << 30);

create table m_inifile_contents (file_name, layer_name, host, section, "KEY", "VALUE");
insert into m_inifile_contents values
  ('global.ini', 'SYSTEM', '', 'persistence', 'basepath_datavolumes', '/hana/data/HN1'),
  ('global.ini', 'DEFAULT', null, 'persistence', 'basepath_datavolumes', '$(DIR_GLOBAL)/hdb/data'),
  ('global.ini', 'SYSTEM', '', 'persistence', 'basepath_logvolumes', '/hana/log/HN1'),
  ('global.ini', 'SYSTEM', '', 'persistence', 'log_mode', 'normal'),
  ('global.ini', 'DEFAULT', '', 'fileio', 'async_write_submit_active', 'auto'),
  ('indexserver.ini', 'SYSTEM', '', 'fileio', 'num_submit_queues', '9');

create table m_disks (host, usage_type, total_size, path);
insert into m_disks values ('dbhost', 'DATA', 384 << 30, '/hana/data/HN1/'), ('dbhost', 'LOG', 128 << 30, '/hana/log/HN1/'),
  ('dbhost', 'LOG_BACKUP', 1 << 30, '/backup/');

create table m_volume_io_total_statistics (host, "TYPE", path,
  total_reads, total_trigger_async_reads, total_read_size, total_read_time, total_failed_reads, trigger_read_ratio,
  total_writes, total_trigger_async_writes, total_write_size, total_write_time, total_failed_writes, trigger_write_ratio);
insert into m_volume_io_total_statistics values
  ('dbhost', 'DATA', '/hana/data/HN1/mnt00001/hdb00003.00003/', 1000, 199000, 200 << 30, 600000000, 0, 0.02, 0, 300000, 300 << 30, 1200000000, 0, 0.1),
  ('dbhost', 'DATA', '/hana/data/HN1/mnt00001/hdb00002.00003/', 0, 0, 0, 0, 0, null, 0, 100000, 100 << 30, 400000000, 0, 0.3),
  ('dbhost', 'LOG', '/hana/log/HN1/mnt00001/hdb00003.00003/', 50, 0, 1 << 20, 90000, 0, 0.9, 0, 2000000, 20 << 30, 1600000000, 0, 0.05),
  ('dbhost', 'DATA_BACKUP', '/backup/', 0, 0, 0, 0, 0, 0, 9, 0, 1 << 20, 900000000, 0, 1);
create view m_volume_io_total_statistics_reset as select host, "TYPE", total_failed_reads, total_failed_writes from m_volume_io_total_statistics;
