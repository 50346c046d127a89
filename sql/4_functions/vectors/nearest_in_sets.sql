-- An exact scan of the sets whose keys lie in a range, for the items after a number.
create or replace function ledger_data.nearest_in_sets(
    r ledger_data.reading, p_kind text, p_model text, p_query halfvec, p_limit bigint, p_first_key bigint, p_last_key bigint, p_after bigint
) returns bigint[]
language plpgsql stable as $$
begin
    return array(
        select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind)
        where set_key between p_first_key and p_last_key and item_no > p_after and scopes <@ r.scopes
        order by ledger_data.distance(embedding, p_query), item_no limit p_limit
    );
end
$$;
