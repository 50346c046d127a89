-- The offset of the clock by which a revision was first given a date, in seconds.
create or replace function ledger_data.writers_offset(p_tenant text, p_revision_no bigint) returns table (utc_offset integer)
language sql stable as $$
    select p.utc_offset from ledger_data.publications p
    where p.tenant_id = p_tenant and p.revision_no = p_revision_no and p.is_stated
    order by p.published_at, p.record_no limit 1
$$;
