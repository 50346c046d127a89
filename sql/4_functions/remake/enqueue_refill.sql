-- For a migration that has made a derived part's tables anew. It writes one job for each tenant, however large.
create or replace procedure ledger_data.enqueue_refill(p_part text)
language plpgsql as $$
declare
    v_tenants text[] := array(select ledger_data.tenants());
begin
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, settings)
    select tenant, 'remake', '{}', 0, jsonb_build_object('part', p_part) from unnest(v_tenants) tenant;
end
$$;
