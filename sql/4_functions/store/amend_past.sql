-- Where changes lie in the finished past of a fact with one view, stores the few versions around them, and leaves the rest
-- of its rows alone. p_claim_nos are its unfinished claims. Returns those that it wrote, or null if it cannot be done.
create or replace function ledger_data.amend_past(
    r ledger_data.reading, p_claim_nos bigint[], p_changed_nos bigint[], p_judged_at timestamptz
) returns bigint[]
language plpgsql as $$
declare
    -- A claim that starts a little after the changes, by when what they touch has most likely ended.
    v_next_nos bigint[] := array(
        select record_no from ledger_data.claims
        where tenant_id = r.tenant_id and record_no = any(p_claim_nos) and valid_from > (
            select max(valid_from) from ledger_data.claims where tenant_id = r.tenant_id and record_no = any(p_changed_nos)
        )
        order by valid_from offset 4 limit 1
    );
    v_earlier bigint[];
    v_judged bigint[];
    v_views ledger_data.planned_view[];
    v_versions ledger_data.version_row[];
    rest record;
begin
    if v_next_nos = '{}' then
        return null;
    end if;
    -- A second cut. The claims after it owe nothing to those before it.
    select * into rest from ledger_data.unfinished_claims(r, p_claim_nos, v_next_nos, p_judged_at);
    v_earlier := array(select unnest(p_claim_nos) except select unnest(rest.claim_nos));
    if not p_changed_nos <@ v_earlier then
        return null;
    end if;
    v_judged := array(
        select record_no from ledger_data.claims
        where tenant_id = r.tenant_id and record_no = any(p_claim_nos) and valid_from < rest.since
    );
    v_views := ledger_data.claim_views(r, v_judged);
    if array(select scopes::text from unnest(v_views)) <> rest.views or cardinality(v_views) > 1 then
        return null;
    end if;
    r.scopes := (v_views[1]).scopes;
    v_versions := array(
        select v::ledger_data.version_row
        from ledger_data.version_rows(r, ledger_data.judged_sides(r, v_judged, p_to_store => false)) v
        where v.claim_no = any(v_earlier)
    );
    -- If they are still finished by then, the claims that were not judged could not have changed them.
    if exists (select from unnest(v_versions) where finished_at >= rest.since) then
        return null;
    end if;
    return ledger_data.store_versions(r.tenant_id, v_earlier, v_versions);
end
$$;
