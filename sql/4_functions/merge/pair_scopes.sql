-- Who sees a reviewer's decision on two ids: whoever can see both. These are the least sets of scopes that do so,
-- among the reviewer's own. If only other scopes show why the pair was proposed, it needs those too.
create or replace function ledger_data.pair_scopes(r ledger_data.reading, p_entity_id text, p_other_id text) returns jsonb
language plpgsql stable as $$
declare
    v_ours jsonb := ledger_data.scopes_naming(r, p_entity_id);
    v_theirs jsonb := ledger_data.scopes_naming(r, p_other_id);
    v_proposed jsonb := (
        select jsonb_agg(scopes) from ledger_data.merge_proposals
        where tenant_id = r.tenant_id and entity_id in (p_entity_id, p_other_id) and other_id in (p_entity_id, p_other_id)
            and scopes <@ r.scopes
    );
begin
    return (
        with unions as materialized (
            select distinct ledger_data.scope_set(array(select jsonb_array_elements_text(ours || theirs || proposed))) as scopes
            from jsonb_array_elements(coalesce(v_ours, v_theirs, jsonb_build_array(r.scopes))) ours,
                jsonb_array_elements(coalesce(v_theirs, '[[]]')) theirs,
                jsonb_array_elements(coalesce(v_proposed, '[[]]')) proposed
        )
        select jsonb_agg(scopes order by scopes) from unions u
        where not exists (select from unions narrower where narrower.scopes <@ u.scopes and narrower.scopes <> u.scopes)
    );
end
$$;
