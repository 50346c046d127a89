-- The caller's claims after a record number among which the next p_limit candidates are: the first that were stored as
-- waiting for each of these things, and all whose stored rows are behind.
create or replace function ledger_data.possible_candidates(
    p_waits_for text[], p_subjects text[], p_spellings text[], p_source text, p_after bigint, p_limit integer
) returns bigint[]
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
    v_marked bigint[];
    v_left_out int8multirange;
    v_found bigint[];
    v_wait text;
begin
    v_marked := ledger_data.marked_records(v_tenant, p_with_new => true);
    v_found := array(
        select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_marked) and scopes <@ v_scopes
    );
    if p_subjects is not null then
        return v_found || array(
            select c.record_no from ledger_data.claims c, lateral (
                select waits_for from ledger_data.stored_candidates where tenant_id = v_tenant and claim_no = c.record_no offset 0
            ) s
            where c.tenant_id = v_tenant and c.subject_id = any(p_subjects) and c.record_no > p_after and c.scopes <@ v_scopes
                and s.waits_for = any(p_waits_for)
        );
    end if;
    v_left_out := coalesce(ledger_data.number_set(v_found), '{}');
    foreach v_wait in array p_waits_for loop
        v_found := v_found || array(
            select s.claim_no from ledger_data.stored_candidates s, lateral (
                select from ledger_data.claims
                where tenant_id = v_tenant and record_no = s.claim_no and scopes <@ v_scopes
                    and (p_spellings is null or predicate = any(p_spellings)) and (p_source is null or source_id = p_source)
                offset 0
            ) wanted
            where s.tenant_id = v_tenant and not v_left_out @> s.claim_no
                -- As a range, or the primary key would give the same order, by reading those that wait for other things.
                and (s.waits_for, s.claim_no) > (v_wait, p_after) and s.waits_for <= v_wait
            order by s.waits_for, s.claim_no
            limit p_limit
        );
    end loop;
    return v_found;
end
$$;
call ledger_data.expose('ledger_data.possible_candidates', '{ledger_analyst, ledger_service, ledger_worker}');
