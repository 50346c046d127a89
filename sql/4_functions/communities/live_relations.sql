-- The caller's present facts between two entities, from which communities are made where there is no audience.
create or replace function ledger_data.live_relations()
returns table (subject_id text, object_id text, document_ids text[])
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_facts ledger_data.fact[] := array(
        select f from ledger_data.facts_about(r, null, null) f where f.object_id <> f.subject_id
    );
begin
    return query
    select f.subject_id, f.object_id, array(
        select (select c.document_id from ledger_data.claims c where c.tenant_id = r.tenant_id and c.claim_id = id)
        from unnest(f.claim_ids) id
    )
    from unnest(v_facts) f;
end
$$;
call ledger_data.expose('ledger_data.live_relations', '{ledger_analyst, ledger_service, ledger_worker}');
