-- The first items of a set of vectors, in order: those after one number and, unless it is null, up to another.
create or replace function ledger_data.items_of_set(
    p_tenant text, p_model text, p_kind text, p_scopes text[], p_after bigint, p_until bigint default null, p_limit integer default null
) returns bigint[]
language plpgsql stable as $$
declare
    v_key bigint := hash_array_extended(p_scopes, 0);
    v_until bigint := coalesce(p_until, 9223372036854775807);
begin
    return array(
        select item_no from ledger_data.stored_vectors(p_tenant, p_model, p_kind)
        where set_key = v_key and item_no > p_after and item_no <= v_until and scopes = p_scopes
        order by item_no limit p_limit
    );
end
$$;
