-- For each of the caller's stored facts with too many fading claims to copy: its score and belief now.
create or replace function ledger_data.faded_crowds() returns jsonb
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
begin
    return (
        select jsonb_object_agg(f.fact_id, jsonb_build_object(
            'score', ledger_data.faded(f.fading, r.valid_at, false), 'belief', ledger_data.faded(f.fading, r.valid_at, true)
        ))
        from ledger_data.stored_facts f cross join ledger_data.in_view(r, f.claim_no, f.scopes)
        where f.tenant_id = r.tenant_id and cardinality(f.fading) > 32
    );
end
$$;
call ledger_data.expose('ledger_data.faded_crowds', '{ledger_analyst, ledger_service, ledger_worker}');
