-- The jobs on the way to `project`. Whatever changes a fact, an entity or a document queues one in the same
-- transaction, and each passes its records on as it ends. So these mark all that is not stored yet.
-- A new claim is a candidate, which shows only in fact_versions and entities. Others leave it out: p_with_new.
create or replace function ledger_data.marks_of(p_tenant text, p_with_new boolean)
returns table (queue text, record_nos bigint[], size integer, is_new boolean)
language sql stable as $$
    select j.queue, j.record_nos, j.size, j.entry_no is not null from ledger_data.jobs j
    where j.tenant_id = p_tenant and j.queue in ('validate', 'promote', 'project', 'remake')
        and (p_with_new or j.entry_no is null) and (j.queue <> 'remake' or j.settings ->> 'part' in ('facts', 'rules'))
$$;
