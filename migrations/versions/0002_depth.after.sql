-- Release 0.1.0 filed keywords and names with the first version of each, and kept no note of it.
insert into ledger_data.part_versions
select tenant_id, part, 1 from (select distinct tenant_id from ledger_data.locks) tenants, unnest(array['keywords', 'names']) part;

insert into ledger_data.merge_marks
select tenant_id, max(record_no), entry_no from ledger_data.merges where action <> 'keep apart' group by tenant_id, entry_no;
