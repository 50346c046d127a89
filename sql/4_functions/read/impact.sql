create or replace function ledger.impact(kind text, id text, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
-- citus: runs as the owner (it keeps to its caller's reading without any policy)
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), ledger.scopes(), valid_at);
    v_targeted bigint[];
    v_before bigint[];
    v_after bigint[];
begin
    if r.tenant_id is null then
        return;
    end if;
    v_targeted := ledger_data.require_targets(
        r.tenant_id, kind, id || ledger_data.copies_of(r.tenant_id, r.scopes, kind, array[id])
    );
    v_before := ledger_data.fellow_claims(r, v_targeted);
    v_after := array(select unnest(v_before) except select unnest(v_targeted));
    -- Claims that lose their support return to candidate, and what they had ended comes back.
    v_after := array(
        select unnest(v_after)
        except
        select claim_no from unnest(ledger_data.promotions(r, v_after, ledger_data.verdicts(r, v_before)))
        where state = 'candidate'
    );
    return query select * from ledger_data.compare_facts(r, v_before, r, v_after);
end
$$;
comment on function ledger.impact is
    'What would fall or change if this claim, document, source or extractor (version) were retracted.';
call ledger_data.expose('ledger.impact', '{public}');
