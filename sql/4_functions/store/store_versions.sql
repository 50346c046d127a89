-- Makes these the stored versions of these claims, and writes only the rows that differ.
-- Returns the claims of those rows, old and new.
create or replace function ledger_data.store_versions(p_tenant text, p_claim_nos bigint[], p_versions ledger_data.version_row[])
returns bigint[]
language plpgsql as $$
declare
    v_stored ledger_data.version_row[] := array(
        select row(v.*)::ledger_data.version_row from ledger_data.stored_versions v
        where tenant_id = p_tenant and claim_no = any(p_claim_nos)
    );
    v_claim_nos bigint[] := p_claim_nos;
    v_differing int8multirange;
begin
    if cardinality(v_stored) > 0 then
        v_claim_nos := array(
            select unnest(claim_no || (old.version).standing_nos || (new.version).standing_nos)
            from (select claim_no, scopes, v as version from unnest(v_stored) v) old
            full join (select claim_no, scopes, v as version from unnest(p_versions) v) new using (claim_no, scopes)
            where old.version *= new.version is not true  -- by their bytes, so that 1.0 is not 1
            intersect
            select unnest(p_claim_nos)  -- An old row may name claims that have gone to another fact.
        );
        v_differing := ledger_data.number_set(v_claim_nos);
        p_versions := array(select v from unnest(p_versions) v where v_differing @> claim_no);
        delete from ledger_data.stored_versions where tenant_id = p_tenant and claim_no = any(v_claim_nos);
    end if;
    insert into ledger_data.stored_versions select * from unnest(p_versions);
    return v_claim_nos;
end
$$;
