-- The first record that the log does not hold and that is not waiting for its seal: one slipped in from outside.
create or replace function ledger_data.check_unlogged()
returns table ("position" bigint, kind text, id text, problem text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    with waiting as materialized (
        -- An entry that is both pending and sealed was put back to hide a forgery.
        select ledger_data.number_set(array_agg(p.entry_no)) as entry_nos from ledger_data.pending p
        where p.tenant_id = v_tenant
            and not exists (select from ledger_data.seals s where s.tenant_id = v_tenant and s.entry_no = p.entry_no)
    )
    select null::bigint, stray.kind, ledger_data.record_name(r.body::json), 'it is not in the log'
    from (
        select * from (
            select r.kind, r.record_no from ledger_data.records(v_tenant) r where not (select entry_nos from waiting) @> r.entry_no
            except all
            select l.kind, l.record_no from ledger_data.log l where l.tenant_id = v_tenant
        ) strays
        order by strays.record_no
        limit 1
    ) stray,
        lateral (
            select r.body from ledger_data.records(v_tenant) r
            where r.kind = stray.kind and r.record_no = stray.record_no limit 1
        ) r;
end
$$;
call ledger_data.expose('ledger_data.check_unlogged', '{ledger_service, ledger_worker}');
