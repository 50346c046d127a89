-- Does a revision hold a claim's quote, anywhere?
create function ledger_data.holds_quote(p_revision_no bigint, p_claim ledger_data.claims) returns boolean
language plpgsql stable as $$
declare
    v_quote text;
begin
    if p_revision_no = p_claim.revision_no then
        return true;
    end if;
    select ledger_data.excerpt(body, marks, p_claim.span_start, p_claim.span_end) into v_quote
    from ledger_data.revisions where tenant_id = p_claim.tenant_id and record_no = p_claim.revision_no;
    -- After one edit a quote is as far from the start, or from the end, as it was. After several it is
    -- usually near those places. Only otherwise is all the text read.
    return (
        select case
            when p_claim.span_end <= length
                and ledger_data.excerpt(body, marks, p_claim.span_start, p_claim.span_end) = v_quote then true
            when p_claim.span_start + shift >= 0
                and ledger_data.excerpt(body, marks, p_claim.span_start + shift, p_claim.span_end + shift) = v_quote
                then true
            when length > 100000 and position(convert_to(v_quote, 'UTF8') in convert_to(ledger_data.excerpt(
                body, marks, greatest(p_claim.span_start + least(shift, 0) - 20000, 0),
                least(p_claim.span_end + greatest(shift, 0) + 20000, length)
            ), 'UTF8')) > 0 then true
            else position(convert_to(v_quote, 'UTF8') in body) > 0
        end
        from ledger_data.revisions, lateral (select length - p_claim.revision_length as shift) moved
        where tenant_id = p_claim.tenant_id and record_no = p_revision_no
    );
end
$$;
