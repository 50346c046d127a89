create function ledger.impact(kind text, id text, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, null, 0);
    r_without ledger_data.reading := r;
    v_claim_nos bigint[];
begin
    if r.tenant_id is null then
        return;
    end if;
    v_claim_nos := ledger_data.fellow_claims(r, ledger_data.require_targets(r.tenant_id, kind, array[id]));
    r_without.without_kind := kind;
    r_without.without_target := id;
    return query select * from ledger_data.compare_facts(r, r_without, v_claim_nos);
end
$$;
comment on function ledger.impact is
    'What would fall or change if this claim, document, source or extractor (version) were retracted.';
